import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { buildConstruct, buildHandlers } from './build-aws.mjs';
import { buildCommand } from './build-command.mjs';
import { buildEditor } from './build-editor.mjs';
import { buildKernels } from './build-kernels.mjs';
import { writeNotices } from './build-notices.mjs';
import { importSource } from './import-source.mjs';

/** Joins Catena's own files. Packages stay outside, as dependencies that users can audit and patch. */
const options = {
  bundle: true,
  packages: 'external',
  platform: 'node',
  target: 'node20',
  format: 'esm',
  loader: { '.wasm': 'binary' },
  outdir: 'dist',
  logLevel: 'warning',
};

rmSync('dist', { recursive: true, force: true });
await Promise.all([buildKernels(), buildEditor()]);
await Promise.all([
  buildCommand(options),
  build({ ...options, entryPoints: ['lib/library/index.ts'], splitting: true, chunkNames: 'library/[name]-[hash]' }),
  buildHandlers(options),
  buildConstruct(options),
]);

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'scripts/tsconfig.types.json'], {
  stdio: 'inherit',
});
// As CommonJS, the declarations serve both kinds of app.
writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');

const { jobJsonSchema } = await importSource('lib/job/schema/json-schema.ts');
writeFileSync('dist/job.schema.json', `${JSON.stringify(jobJsonSchema())}\n`);
writeNotices('dist/THIRD-PARTY-NOTICES.txt');
