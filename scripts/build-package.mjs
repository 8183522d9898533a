// What the package holds beside its code. It comes last, since it lists what the bundles took in.
import { writeFileSync } from 'node:fs';
import { writeNotices } from './build-notices.mjs';
import { importSource } from './import-source.mjs';

export async function buildPackage() {
  const { jobJsonSchema } = await importSource('lib/job/schema/json-schema.ts');
  writeFileSync('dist/job.schema.json', `${JSON.stringify(jobJsonSchema())}\n`);
  writeNotices('dist/THIRD-PARTY-NOTICES.txt');
}
