import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { STEPS } from '../../lib/steps/index';
import { scratch } from '../support/scratch';
import { blocksOf } from './markdown';

it('the step that CONTRIBUTING.md adds works once it is listed', async () => {
  const { body } = blocksOf(readFileSync('CONTRIBUTING.md', 'utf8')).find(({ language }) => language === 'ts');
  const placed = (path) => (path.startsWith('.') ? resolve('lib/steps', path) : resolve('node_modules', path));
  const folder = scratch({ 'step.ts': body.replace(/(?<=from ')[^']+/g, placed) });
  Object.assign(STEPS, await import(join(folder, 'step.ts')));

  const { runJob } = await import('../support/run-job');
  const steps = [{ requireValues: { columns: ['id'] } }];
  const { parts, rejects } = await runJob({ files: 'id,name\n1,a\n,b\n', steps, job: { onError: 'reject' } });
  expect([parts, rejects]).toMatchObject([['id,name\n1,a\n'], [{ line: 3, column: 'id' }]]);
});
