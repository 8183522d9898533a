// Builds dist/catena.js, the launcher, and the files that it loads.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, transform } from 'esbuild';

const LAUNCHER = 'dist/catena.js';

export async function buildCommand(forNode) {
  // What a command imports on demand stays out of the others' start-up. esbuild splits only ES modules, and Node 20
  // takes bytecode only for scripts, so each file is converted afterwards.
  const split = { entryPoints: ['lib/cli/main.ts'], outdir: 'dist/command', splitting: true, banner: {}, write: false };
  const asScript = {
    format: 'cjs',
    minifyWhitespace: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta': 'importMeta' },
  };
  for (const { path, text } of (await build({ ...forNode, ...split })).outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, (await transform(text, asScript)).code);
  }
  copyFileSync('scripts/launcher.mjs', LAUNCHER);
  chmodSync(LAUNCHER, 0o755);
  saveBytecode();
}

/** V8 compiles a function when it is first called, so the bytecode is taken after a typical run. */
function saveBytecode() {
  const folder = mkdtempSync(join(tmpdir(), 'catena-build-'));
  writeFileSync(join(folder, 'in.csv'), 'a,b,n,d\nx,"y",1.5,2024-03-09\n');
  writeFileSync(
    join(folder, 'job.yaml'),
    `name: warm-up
inputs:
  main: { path: "*.csv", fields: [{ name: n, type: decimal }] }
steps:
  - mergeColumns: { target: m, columns: [a, b] }
  - concatFields: { target: c, fields: [{ name: n, format: "0.00" }, { name: d, type: date, format: dd/MM/yyyy }] }
  - selectValues: { select: [m, { name: c, rename: line }] }
output: { path: out }
`,
  );
  writeFileSync(
    join(folder, 'run.mjs'),
    `import { writeFileSync } from 'node:fs';
import { scripts } from ${JSON.stringify(pathToFileURL(resolve(LAUNCHER)))};
process.on('exit', () => scripts.forEach((script, url) => writeFileSync(new URL(url), script.createCachedData())));`,
  );
  execFileSync(process.execPath, ['run.mjs', 'run', 'job.yaml'], { cwd: folder });
  rmSync(folder, { recursive: true });
}
