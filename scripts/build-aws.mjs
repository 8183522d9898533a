import { build } from 'esbuild';
import { noteBundledPackages } from './build-notices.mjs';

/** The Lambda handlers are deployed without node_modules, so they hold their packages. */
export const buildHandlers = (options) =>
  build({
    ...options,
    entryPoints: ['functions/worker.ts', 'functions/reaper.ts', 'functions/shards.ts', 'functions/bucket-check.ts'],
    outdir: 'dist/functions',
    outExtension: { '.js': '.mjs' },
    packages: 'bundle',
    splitting: true,
    minify: true,
    // As escapes, the tables of East Asian charsets take twice the room.
    charset: 'utf8',
    // The SDK's ES modules can be shaken down to the commands in use.
    mainFields: ['module', 'main'],
    // Bundled CommonJS packages require Node's own modules.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
    plugins: [noteBundledPackages],
  });

/** The construct, and the app that cdk.json runs. Their files stay beside dist/functions, which they copy. */
export const buildConstruct = (options) =>
  Promise.all([
    build({ ...options, entryPoints: { cdk: 'infra/index.ts', app: 'infra/app.ts' } }),
    // Most CDK apps are CommonJS, and neither ts-node nor Jest lets them require an ES module.
    build({
      ...options,
      entryPoints: { cdk: 'infra/index.ts' },
      format: 'cjs',
      outExtension: { '.js': '.cjs' },
      define: { 'import.meta.dirname': '__dirname' },
    }),
  ]);
