// Builds dist/catena.cjs, the launcher, and the files that it loads.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { build, transform } from 'esbuild';

const LAUNCHER = 'dist/catena.cjs';

/** Commander loads this, and Node's networking with it, for a kind of subcommand that Catena has none of. */
const withoutChildProcesses = {
  name: 'without-child-processes',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('commander') ? { path, namespace: 'empty' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
  },
};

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
  const plugins = [...forNode.plugins, withoutChildProcesses];
  for (const { path, text } of (await build({ ...forNode, ...split, plugins })).outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, (await transform(text, asScript)).code);
  }
  copyFileSync('scripts/launcher.cjs', LAUNCHER);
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
    join(folder, 'run.cjs'),
    `const { writeFileSync } = require('node:fs');
const { scripts } = require(${JSON.stringify(resolve(LAUNCHER))});
process.on('exit', () => scripts.forEach((script, path) => writeFileSync(path, script.createCachedData())));`,
  );
  execFileSync(process.execPath, ['run.cjs', 'run', 'job.yaml'], { cwd: folder });
  rmSync(folder, { recursive: true });
}
