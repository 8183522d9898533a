// Builds the editor's page as text, which lib/editor/server.ts embeds.
import { build } from 'esbuild';
import { noteBundledPackages } from './build-notices.mjs';

export const buildEditor = () =>
  build({
    entryPoints: { page: 'lib/editor/page/main.tsx' },
    outdir: 'lib/editor/build',
    outExtension: { '.js': '.js.txt', '.css': '.css.txt' },
    bundle: true,
    format: 'esm',
    minify: true,
    plugins: [noteBundledPackages],
    logLevel: 'warning',
  });
