// How runs list, pin and pass over the files of tables.

import { chmodSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { checkJob } from '../../lib/authoring/check';
import { previewText } from '../../lib/editor/preview-text';
import { listFiles } from '../../lib/engine/read/list-inputs';
import { parseJobFile } from '../../lib/job/job-file';
import { resolveJob } from '../../lib/job/resolved-job';
import { streamJob } from '../../lib/library/jobs';
import { runJob } from '../../lib/run/run-job';
import { openStorage } from '../../lib/storage/open-storage';
import { deploy, outliveLeases, resetClock, rows, tick } from '../support/deployed.js';
import { breaking } from '../support/faults.js';
import { startS3 } from '../support/s3.js';
import { scratch, writeFiles } from '../support/scratch.js';

const names = (name) => `id,name\n1,${name}\n2,${name}\n`;
const steps = [{ lookup: { table: 'names', by: ['id'] } }];
const tables = { names: { path: 'in/names.csv' } };

describe('by hand', () => {
  const JOB = { name: 'j', inputs: { main: { path: 'in/*.csv' } }, tables, steps, output: { path: 'out' } };
  const FILES = { 'in/a.csv': rows(1), 'in/names.csv': names('old') };
  const storage = openStorage();
  const resolved = (root, more) =>
    resolveJob(parseJobFile(JSON.stringify({ ...JOB, ...more })), root, { now: new Date('2024-03-09') });

  it('the manifest lists the tables, and a changed table is a new run', async () => {
    const root = scratch(FILES);
    const { manifest } = await runJob(storage, resolved(root));
    expect(manifest).toMatchObject({
      inputs: [{ path: `${root}/in/a.csv` }],
      tables: [{ name: 'names', path: `${root}/in/names.csv`, version: expect.any(String), bytes: 20, rows: 2 }],
      rows: { read: 1 },
    });
    expect((await runJob(storage, resolved(root))).doneBefore).toBe(true);
    writeFiles(root, { 'in/names.csv': names('newer') });
    const { parts } = (await runJob(storage, resolved(root))).manifest;
    expect(readFileSync(parts[0].path, 'utf8')).toBe('id,name\n1,newer\n');
  });

  it('a manifest has no key for tables if the job has none', async () => {
    const { manifest } = await runJob(storage, resolved(scratch({ 'in/a.csv': rows(1) }), { tables: {}, steps: [] }));
    expect([manifest.status, 'tables' in manifest]).toEqual(['succeeded', false]);
  });

  it('chmod on a table does not publish the rows again', async () => {
    const root = scratch(FILES);
    await runJob(storage, resolved(root));
    await sleep(20);
    chmodSync(`${root}/in/names.csv`, 0o600);
    expect((await runJob(storage, resolved(root))).manifest.failure.code).toBe('already-read');
  });

  it('a missing table fails a run by name, and check says what it cannot tell', async () => {
    const job = resolved(scratch({ 'in/a.csv': rows(1) }));
    expect((await runJob(storage, job)).manifest.error).toMatch(/^table "names": there is no file/);
    const { problems, unchecked } = await checkJob(storage, job);
    expect([problems, unchecked[0]]).toEqual([[], expect.stringContaining('the table "names"')]);
  });

  it("check, a preview and a stream see the table's columns", async () => {
    const root = scratch(FILES);
    const { columns } = await checkJob(storage, resolved(root));
    expect(columns.at(-1).columns.map(({ name }) => name)).toEqual(['id', 'name']);

    const context = { storage, root, given: {}, withFlags: (file) => file };
    const shown = async (after) =>
      (await previewText(context, { text: JSON.stringify(JOB), after })).preview.table.rows;
    expect(await shown()).toMatchObject([{ cells: ['1', 'old'], path: `${root}/in/a.csv` }]);
    expect(await shown({ input: 'names', isTable: true, step: 0 })).toMatchObject([
      { cells: ['1', 'old'], path: `${root}/in/names.csv` },
      { line: 3 },
    ]);
    expect(await text(streamJob(JOB, { root }))).toBe('id,name\n1,old\n');
  });

  it.each([
    ['in/*.csv', 'in/s1-${day}.csv', ['a.csv', 's2-0309.csv']],
    ['in/s1-${day}.csv', 'in/s1-${before}.csv', ['s1-0309.csv']],
    ['in/s1-*.csv', 'in/*.csv', ['s1-0308.csv', 's1-0309.csv']],
    [['in/a.csv', 'in/s2*'], 'in/a.csv', ['a.csv', 's2-0309.csv']],
  ])('beside the input %j, a table at %s leaves it %j', async (path, ofTable, expected) => {
    const root = scratch({ 'in/a.csv': '', 'in/s1-0308.csv': '', 'in/s1-0309.csv': '', 'in/s2-0309.csv': '' });
    const dates = { day: { format: 'MMdd' }, before: { format: 'MMdd', offset: '-1d' } };
    const job = resolved(root, { dates, inputs: { main: { path } }, tables: { names: { path: ofTable } } });
    expect((await listFiles(storage, job)).inputs.map(({ path }) => path.split('/').at(-1))).toEqual(expected);
  });
});

describe('deployed', () => {
  let s3;
  beforeAll(async () => {
    s3 = await startS3();
  });
  afterAll(() => s3.stop());
  afterEach(resetClock);

  it("a table's upload starts no run, though the input's path matches it", async () => {
    const job = await deploy(s3, { tables, steps });
    expect(await job.deliver(await job.bucket.put('in/names.csv', names('old')))).toMatchObject({ kind: 'skipped' });
    await job.deliver(await job.bucket.put('in/a.csv', rows(1)));
    expect(await job.ids()).toEqual(['1,old']);
  });

  it('incremental neither uses a table up, nor needs it when nothing is new', async () => {
    const job = await deploy(s3, { tables, steps, triggers: { schedule: 'rate(1 hour)', incremental: true } });
    expect(await job.deliver(tick(0))).toEqual({ kind: 'nothingNew' });
    await job.bucket.put('in/names.csv', names('old'));
    for (const id of [1, 2]) {
      await job.bucket.put(`in/${id}.csv`, rows(id));
      await job.deliver(tick(id));
    }
    await job.bucket.put('in/names.csv', names('new'));
    expect([await job.deliver(tick(3)), await job.ids()]).toEqual([{ kind: 'nothingNew' }, ['1,old', '2,old']]);
  });

  it("an upload under an earlier date reads that date's table", async () => {
    const job = await deploy(s3, {
      dates: { day: { format: 'yyyy-MM-dd' } },
      inputs: { main: { path: 'in/${day}/*' } },
      tables: { names: { path: 'in/${day}/names.csv' } },
      steps,
    });
    const put = async (key, text) => ({ ...(await job.bucket.put(key, text)), time: tick(0).time });
    await put('in/2025-03-09/names.csv', names('new'));
    expect(await job.deliver(await put('in/2025-03-07/names.csv', names('old')))).toMatchObject({ kind: 'skipped' });
    await job.deliver(await put('in/2025-03-07/a.csv', rows(1)));
    expect(await job.ids()).toEqual(['1,old']);
  });

  async function killedRun() {
    const job = await deploy(s3, { tables: { names: { path: 'names/*' } }, steps });
    await job.bucket.put('names/a.csv', names('old'));
    const upload = await job.bucket.put('in/a.csv', rows(1));
    await expect(job.deliver(upload, breaking(job.deployment, /^read /, { kills: true }).changes)).rejects.toThrow();
    outliveLeases();
    return { job, upload };
  }

  it('a run that is taken over reads the files that it pinned', async () => {
    const { job, upload } = await killedRun();
    await job.bucket.put('names/b.csv', names('new'));
    await job.deliver(upload);
    expect([await job.ids(), await job.manifests()]).toMatchObject([
      ['1,old'],
      [{ attempt: 2, tables: [{ rows: 2 }] }],
    ]);
  });

  it('a run whose pinned table is gone lists its files afresh', async () => {
    const { job, upload } = await killedRun();
    await job.bucket.put('names/a.csv', names('newer'));
    await job.deliver(upload);
    expect([await job.ids(), await job.manifests()]).toMatchObject([['1,newer'], [{ tables: [{ bytes: 24 }] }]]);
  });
});
