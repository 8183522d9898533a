import { describe, expect, it } from 'vitest';
import { checkJob } from '../../lib/authoring/check';
import { parseJobFile } from '../../lib/job/job-file';
import { resolveJob } from '../../lib/job/resolved-job';
import { pipeJob } from '../../lib/run/pipe-job';
import { openStorage } from '../../lib/storage/open-storage';
import { runJob } from '../support/run-job.js';
import { runShards } from '../support/run-shards.js';
import { scratch } from '../support/scratch.js';

function resolved(files, input, more) {
  const job = { name: 'j', inputs: { main: { path: '**/*.txt', ...input } }, output: { path: 'out' }, ...more };
  return resolveJob(parseJobFile(JSON.stringify(job)), `${scratch(files)}`, { now: new Date() });
}

async function outputOf(...args) {
  let text = '';
  const parts = async (chunk) => {
    text += Buffer.from(chunk);
  };
  const { failure } = await pipeJob(openStorage(), resolved(...args), { parts, rejects: parts });
  return failure?.message ?? text;
}

describe('a key=value folder', () => {
  it.each([
    ['K%C3%B6ln%3D1', 'Köln=1'],
    ['a=b+c', 'a=b+c'],
    ['100%', '100%'],
    ['%E9', '%E9'],
    ['%2541', '%41'],
    ['', ''],
    ['__HIVE_DEFAULT_PARTITION__', ''],
  ])('with the value %j gives %j', async (folder, value) => {
    expect(await outputOf({ [`city=${folder}/x=1.txt`]: 'id\n7\n' })).toBe(`id,city\n7,${value}\n`);
  });

  it.each([
    ['y=1/*/m=2/*.txt', 'id,c\n7,x\n'],
    ['**/m=2/*.txt', 'id,y,c\n7,1,x\n'],
    ['**/c=x/**', 'id,y,m\n7,1,2\n'],
    ['y=*/c=x/m=*/a.txt', 'id,y,m\n7,1,2\n'],
    ['y=1/c=x/m=2/a.txt', 'id\n7\n'],
  ])('is a column only where a wildcard of %s matches it', async (path, text) => {
    expect(await outputOf({ 'y=1/c=x/m=2/a.txt': 'id\n7\n' }, { path })).toBe(text);
  });

  it("gives way to the file's own column, in any case and under an alias", async () => {
    const fields = [{ name: 'year', aliases: ['yr'] }];
    expect(await outputOf({ 'year=1/day=2/a.txt': 'yr,DAY\n8,9\n' }, { fields })).toBe('year,DAY\n8,9\n');
  });

  const month = { name: 'month', type: 'integer' };
  it.each([
    ['a title above its header', 'Sales\nid,n\n7,8\n', { fields: [month, 'id', 'n'] }],
    ['no header', '7,8\n', { header: false, fields: ['id', month, 'n'] }],
    ['fixed widths', '78\n', { format: 'fixed', fields: [month, { name: 'id', width: 1 }, { name: 'n', width: 1 }] }],
    ['JSON Lines', '{"id":7,"n":8}\n', { format: 'jsonl', fields: [month] }],
  ])('is typed by a field that takes no position in a file with %s', async (_, text, input) => {
    expect(await outputOf({ 'month=03/a.txt': text, 'month=04/a.txt': text }, input)).toBe(
      'id,n,month\n7,8,3\n7,8,4\n',
    );
  });

  it('gives shards and one process the same rows', async () => {
    const testCase = {
      files: { 'a.csv': '1\n'.repeat(40), 'b.csv': '2\n'.repeat(40) },
      partitions: { 'a.csv': { month: '03' }, 'b.csv': { month: null } },
      input: { header: false, fields: [month, 'id'] },
    };
    const parts = [`id,month\n${'1,3\n'.repeat(40)}${'2,\n'.repeat(40)}`];
    expect([await runJob(testCase), await runShards(testCase, { shardBytes: 32 })]).toMatchObject([
      { parts },
      { parts },
    ]);
  });

  it('does not excuse a forgotten width', async () => {
    const input = { format: 'fixed', fields: ['id', { name: 'n', width: 1 }] };
    expect(await outputOf({ 'month=03/a.txt': '78\n' }, input)).toMatch(/"id" needs a width/);
  });

  it('is named as the cause when only some files have it', async () => {
    const files = { 'a.txt': 'id\n1\n', 'k=v/b.txt': 'id\n2\n' };
    expect(await outputOf(files)).toMatch(/also has "k".*partitionColumns/);
    expect(await outputOf(files, {}, { cat: { mode: 'union' } })).toBe('id,k\n1,\n2,v\n');
    expect(await outputOf(files, { partitionColumns: false })).toBe('id\n1\n2\n');
  });

  it.each([[{ 'k=v/a.txt': '1\n' }], [{}]])('is known to a check of %j', async (files) => {
    const job = resolved(files, { header: false, fields: ['id'] }, { steps: [{ selectValues: { select: ['k'] } }] });
    expect((await checkJob(openStorage(), job)).problems).toEqual([]);
  });
});
