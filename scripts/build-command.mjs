import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

/** One CommonJS file, since Node starts soonest on that. Code and packages behind an `import()` still load on demand. */
export async function buildCommand(options) {
  const { outputFiles } = await build({
    ...options,
    entryPoints: ['lib/cli/main.ts'],
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '__dirname' },
    write: false,
  });
  // esbuild's "1" treats every package as CommonJS, which loses the default export of an ES module such as p-map.
  const code = outputFiles[0].text.replace(/(__toESM\(require\("[^"]+"\)), 1\)/g, '$1)');
  mkdirSync('dist', { recursive: true });
  writeFileSync('dist/command.cjs', code);
  copyFileSync('lib/cli/bin.cjs', 'dist/catena.cjs');
}
