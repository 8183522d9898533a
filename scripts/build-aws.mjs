// Builds the Lambda handlers, the construct with its types, and the app that cdk.json runs.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const TYPED_FILES = [
  'lib/library/index.ts',
  'lib/library/jobs.ts',
  'lib/library/types.ts',
  'infra/index.ts',
  'infra/batch-job.ts',
  'infra/props.ts',
  'lib/job/deployment-contract.ts',
];

export async function buildAws(forNode) {
  const construct = { ...forNode, external: ['aws-cdk-lib', 'constructs'], outdir: 'dist' };
  await Promise.all([
    build({
      ...forNode,
      entryPoints: ['functions/worker.ts', 'functions/reaper.ts', 'functions/shards.ts'],
      outdir: 'dist/functions',
      outExtension: { '.js': '.mjs' },
      splitting: true,
      minify: true,
      // The SDK's ES modules can be shaken down to the commands in use.
      mainFields: ['module', 'main'],
    }),
    build({ ...construct, entryPoints: { cdk: 'infra/index.ts', app: 'infra/app.ts' } }),
    // Most CDK apps are CommonJS, and neither ts-node nor Jest lets them require an ES module.
    build({
      ...construct,
      entryPoints: { cdk: 'infra/index.ts' },
      format: 'cjs',
      banner: {},
      outExtension: { '.js': '.cjs' },
      define: { 'import.meta.dirname': '__dirname' },
    }),
  ]);

  const emit = ['--ignoreConfig', '--noCheck', '--noResolve', '--declaration', '--emitDeclarationOnly'];
  execFileSync(
    process.execPath,
    ['node_modules/typescript/bin/tsc', ...emit, '--outDir', 'dist/types', ...TYPED_FILES],
    {
      stdio: 'inherit',
    },
  );
  // As CommonJS, the declarations serve both kinds of app.
  writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
}
