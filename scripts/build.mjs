import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildAws } from './build-aws.mjs';
import { buildCommand } from './build-command.mjs';
import { buildEditor } from './build-editor.mjs';
import { buildKernels } from './build-kernels.mjs';
import { noteBundledPackages } from './build-notices.mjs';
import { buildPackage } from './build-package.mjs';

const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  loader: { '.wasm': 'binary' },
  // Bundled CommonJS packages require Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
  plugins: [noteBundledPackages],
};

rmSync('dist', { recursive: true, force: true });
await buildKernels();
await buildEditor();
await buildCommand(forNode);
await build({
  ...forNode,
  entryPoints: ['lib/library/index.ts'],
  outdir: 'dist',
  splitting: true,
  chunkNames: 'library/[name]-[hash]',
});
await buildAws(forNode);
await buildPackage();
