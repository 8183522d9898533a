import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { deploy, outliveLeases, resetClock, rows, TIMEOUT_MS } from '../support/deployed.js';
import { breaking, pausing } from '../support/faults.js';
import { startS3 } from '../support/s3.js';
import { AWKWARD_NAMES } from '../support/storage-contract.js';

let s3;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3.stop());
afterEach(resetClock);

async function killAt(job, trigger, label) {
  await expect(job.deliver(trigger, breaking(job.deployment, label, { kills: true }).changes)).rejects.toThrow(
    'a fault was injected',
  );
}
const DECISION = /^putIf .* publishing$/;
const SECOND_PART = /^move .*00001/;

describe('an upload', () => {
  it('runs once, with one event, however often it is delivered or the job is redeployed', async () => {
    const job = await deploy(s3);
    const trigger = await job.bucket.put('in/a.csv', rows(1, 2, 3));
    const run = { status: 'succeeded', parts: 2, rows: { read: 3, written: 3 }, bytes: { read: 9, written: 12 } };
    expect(await job.deliver(trigger)).toMatchObject({ kind: 'succeeded', run });
    expect(await job.deliver(trigger, { redeployed: { output: { path: 'out' } } })).toMatchObject({
      kind: 'alreadyDone',
    });
    expect(await job.ids()).toEqual(['1', '2', '3']);
    expect(job.events).toMatchObject([run]);
  });

  it('is a new run when its file is corrected, or the same bytes come again later', async () => {
    const job = await deploy(s3);
    for (const content of [rows(1), rows(2)]) await job.deliver(await job.bucket.put('in/a.csv', content));
    await sleep(1100);
    await job.deliver(await job.bucket.put('in/a.csv', rows(2)));
    expect(await job.ids()).toEqual(['1', '2', '2']);
  });

  it('is finished from its manifest after a redeploy that no longer reads its path', async () => {
    const job = await deploy(s3);
    const trigger = await job.bucket.put('in/a.csv', rows(1, 2, 3));
    await killAt(job, trigger, SECOND_PART);
    outliveLeases();
    const redeployed = { inputs: { main: { path: 'landing/*' } } };
    expect(await job.deliver(trigger, { redeployed })).toMatchObject({ kind: 'succeeded' });
    expect(await job.ids()).toEqual(['1', '2', '3']);
  });

  it('fails, with an event, if such a redeploy finds it undecided', async () => {
    const job = await deploy(s3);
    const trigger = await job.bucket.put('in/a.csv', rows(1));
    await killAt(job, trigger, DECISION);
    outliveLeases();
    await job.deliver(trigger, { redeployed: { inputs: { main: { path: 'landing/*' } } } });
    expect(job.events).toMatchObject([{ failure: { summary: expect.stringContaining('no longer reads') } }]);
  });

  it.each([/^emit/, /^clear /])('is reported as failed, for the alarm, even after a fault at %s', async (label) => {
    const job = await deploy(s3);
    const trigger = await job.bucket.put('in/a.csv', rows('bad,row'));
    await killAt(job, trigger, label);
    expect(await job.deliver(trigger)).toMatchObject({ kind: 'failed' });
    expect(await job.deliver(trigger)).toMatchObject({ kind: 'alreadyDone' });
  });

  it('does not put back a part that was collected while its event could not be sent', async () => {
    const job = await deploy(s3);
    const trigger = await job.bucket.put('in/a.csv', rows(1));
    await expect(job.deliver(trigger, { emit: () => Promise.reject(new Error('no route')) })).rejects.toThrow(
      'no route',
    );
    const [part] = await job.bucket.keys('out/');
    await job.bucket.remove(part);
    expect(await job.deliver(trigger)).toMatchObject({ kind: 'succeeded' });
    expect([await job.ids(), job.events]).toMatchObject([[], [{ status: 'succeeded' }]]);
  });

  it('is told to come back while a live attempt holds it', async () => {
    const job = await deploy(s3);
    const trigger = await job.bucket.put('in/a.csv', rows(1));
    const started = Date.now();
    await killAt(job, trigger, DECISION);
    for (const { kind, until } of [await job.deliver(trigger), await job.reap(trigger)]) {
      expect(kind).toBe('busy');
      expect(Number(until)).toBeGreaterThan(started + TIMEOUT_MS);
    }
  });

  it('gives up near its deadline, and leaves the run free and nothing staged', async () => {
    const job = await deploy(s3);
    const trigger = await job.bucket.put('in/a.csv', rows(1, 2, 3));
    const { changes } = pausing(job.deployment, /^create /, () => sleep(2100));
    expect(await job.deliver(trigger, { ...changes, timeoutMs: 3000 })).toEqual({ kind: 'gaveUp' });
    expect([await job.staged(), await job.ids()]).toEqual([[], []]);
    expect(await job.deliver(trigger)).toMatchObject({ kind: 'succeeded' });
  });

  it('fails for good on bad data, and keeps the cell out of its event and outcome', async () => {
    const job = await deploy(s3, { inputs: { main: { path: 'in/*', fields: [{ name: 'id', type: 'integer' }] } } });
    const trigger = await job.bucket.put('in/a.csv', rows(1, 'secret'));
    const outcomes = [await job.deliver(trigger), await job.deliver(trigger)];
    expect(outcomes.map(({ kind }) => kind)).toEqual(['failed', 'alreadyDone']);
    expect(job.events).toMatchObject([{ failure: { summary: expect.stringContaining('in/a.csv, line 3') } }]);
    expect(JSON.stringify([outcomes, job.events])).not.toContain('secret');
    expect(await job.manifests()).toMatchObject([{ attempt: 1, error: expect.stringContaining('secret') }]);
  });

  it('keeps a first line that is no header out of its event', async () => {
    const job = await deploy(s3, { steps: [{ selectValues: { select: ['id'] } }] });
    expect(await job.deliver(await job.bucket.put('in/a.csv', 'secret\n'))).toMatchObject({ kind: 'failed' });
    expect(JSON.stringify(job.events)).not.toContain('secret');
  });

  it("is passed over if it is not the job's input, or is its output", async () => {
    const job = await deploy(s3, { inputs: { main: { path: '**.csv' } } });
    for (const key of ['notes.txt', 'out/x.csv']) {
      expect(await job.deliver(await job.bucket.put(key, rows(1)))).toMatchObject({ kind: 'skipped' });
    }
    expect(await job.manifests()).toEqual([]);
  });
});

describe.each([
  ['replaced', (bucket) => bucket.put('in/a.csv', rows(9))],
  ['deleted', (bucket) => bucket.remove('in/a.csv')],
])('an object that is %s', (_, change) => {
  const failure = { code: 'upload-gone', summary: expect.stringContaining('in/a.csv was replaced or deleted') };
  const start = async () => {
    const job = await deploy(s3);
    return { job, trigger: await job.bucket.put('in/a.csv', rows(1, 2, 3)) };
  };

  it.each([/^stat /, /^read /])('fails, with one event, if that happens before %s', async (label) => {
    const { job, trigger } = await start();
    const { changes } = pausing(job.deployment, label, () => change(job.bucket));
    expect(await job.deliver(trigger, changes)).toMatchObject({ kind: 'failed' });
    expect(await job.deliver(trigger)).toMatchObject({ kind: 'alreadyDone' });
    expect([await job.ids(), await job.staged(), job.events]).toMatchObject([[], [], [{ failure }]]);
  });

  it('is published if it was read by then', async () => {
    const { job, trigger } = await start();
    await job.deliver(trigger, pausing(job.deployment, DECISION, () => change(job.bucket)).changes);
    expect(await job.ids()).toEqual(['1', '2', '3']);
  });

  it('fails if its attempt died undecided', async () => {
    const { job, trigger } = await start();
    await killAt(job, trigger, DECISION);
    await change(job.bucket);
    outliveLeases();
    expect(await job.deliver(trigger)).toMatchObject({ kind: 'failed' });
    expect([await job.manifests(), await job.staged()]).toMatchObject([[{ failure }], []]);
  });

  it('is published whole if its attempt died publishing', async () => {
    const { job, trigger } = await start();
    await killAt(job, trigger, SECOND_PART);
    await change(job.bucket);
    outliveLeases();
    expect(await job.deliver(trigger)).toMatchObject({ kind: 'succeeded' });
    expect(await job.ids()).toEqual(['1', '2', '3']);
  });
});

describe('a key', () => {
  const inputs = { main: { path: ['in/*', 'in/.*'] } };
  const encoded = (key) =>
    key
      .split('/')
      .map((part) => encodeURIComponent(part).replaceAll('%20', '+'))
      .join('/');

  it.each([...AWKWARD_NAMES, '{part}${x}.csv'])(
    'such as %s is one run, whether its event is encoded or not',
    async (name) => {
      const job = await deploy(s3, { inputs, output: { name: '{source}-{part}.csv' } });
      await job.bucket.put('in/[x]{y,z}(1)!other?.csv', rows(9));
      const trigger = await job.bucket.put(`in/${name}`, rows(1));
      expect(await job.deliver({ ...trigger, key: encoded(trigger.key) })).toMatchObject({ kind: 'succeeded' });
      expect(await job.deliver(trigger)).toMatchObject({ kind: 'alreadyDone' });
      const source = name === '..csv' ? '%2E' : name.slice(0, -4);
      expect(await job.visible()).toEqual({ [`out/${source}-00000.csv`]: rows(1) });
    },
  );

  it('is told from its encoded twin by the ETag', async () => {
    const job = await deploy(s3);
    await job.bucket.put('in/a+b.csv', rows('plus'));
    await job.deliver({ ...(await job.bucket.put('in/a b.csv', rows('space'))), key: 'in/a+b.csv' });
    expect(await job.ids()).toEqual(['space']);
  });

  it('and its encoded twin each run once if they have the same bytes', async () => {
    const job = await deploy(s3, { output: { name: '{source}-{part}.csv' } });
    const triggers = [await job.bucket.put('in/a b.csv', rows(1)), await job.bucket.put('in/a+b.csv', rows(1))];
    for (const trigger of triggers) await job.deliver({ ...trigger, key: encoded(trigger.key) });
    expect([await job.bucket.keys('out/'), job.events.length]).toEqual([['out/a b-00000.csv', 'out/a+b-00000.csv'], 2]);
  });

  it('cannot lead {source} out of the output', async () => {
    const job = await deploy(s3, { inputs, output: { name: '{source}/{part}.csv' } });
    await job.deliver(await job.bucket.put('in/...csv', rows(1)));
    expect(await job.bucket.keys('out/')).toEqual(['out/%2E%2E/00000.csv']);
  });

  it('fails its run, undecided, if the name that it makes is too long to store', async () => {
    const job = await deploy(s3, { output: { name: '{source}/{source}-{part}.csv' } });
    const { run } = await job.deliver(await job.bucket.put(`in/${'é'.repeat(300)}.csv`, rows(1)));
    expect(run.failure.summary).toContain('longer than the 1024 bytes');
  });
});

describe('parameters', () => {
  const tagged = {
    params: { batchTag: null, other: 'kept' },
    steps: [{ addFields: [{ name: 'tag', value: '${batchTag}/${other}' }] }],
    triggers: { upload: 'main', inject: ['batchTag'] },
  };

  it.each([
    ['007', '007'],
    ['${other}', '${other}'],
    ['=?UTF-8?B?5p2x5Lqs?= =?UTF-8?Q?_=C3=A9%?=', '東京 é%'],
  ])('come from the metadata %s, for just the names that the job injects', async (given, tag) => {
    const job = await deploy(s3, tagged);
    await job.deliver(await job.bucket.put('in/a.csv', rows(1), { batchtag: given, other: 'changed' }));
    expect(await job.ids()).toEqual([`1,${tag}/kept`]);
  });

  it('fail the run, with a manifest, if a required one is not injected', async () => {
    const job = await deploy(s3, tagged);
    expect(await job.deliver(await job.bucket.put('in/a.csv', rows(1)))).toMatchObject({ kind: 'failed' });
    expect(await job.manifests()).toMatchObject([{ error: expect.stringContaining('"batchTag" is required') }]);
  });

  it("keep the upload's date through a retry and a redeploy", async () => {
    const dates = { day: { offset: '-1d', format: 'yyyyMMdd' } };
    const job = await deploy(s3, { dates, output: { path: 'out/${day}' } });
    const trigger = { ...(await job.bucket.put('in/a.csv', rows(1))), time: new Date('2024-03-01T00:30:00Z') };
    await killAt(job, trigger, DECISION);
    outliveLeases();
    await job.deliver(trigger, { redeployed: { dates: { day: { format: 'yyyy' } } } });
    expect(await job.bucket.keys('out/')).toEqual([expect.stringMatching(/^out\/20240229\//)]);
  });
});

describe('a retry', () => {
  const start = async () => {
    const job = await deploy(s3, { inputs: { main: { path: 'in/*' }, side: { path: 'side/*' } } });
    await job.bucket.put('side/1.csv', rows('old'));
    const trigger = await job.bucket.put('in/a.csv', rows(1, 2));
    return { job, trigger };
  };

  it('reads the side inputs that the first attempt listed', async () => {
    const { job, trigger } = await start();
    await killAt(job, trigger, DECISION);
    await job.bucket.put('side/2.csv', rows('late'));
    outliveLeases();
    await job.deliver(trigger);
    expect(await job.ids()).toEqual(['1', '2', 'old']);
  });

  it('lists them afresh, as the same run, if one of them is gone', async () => {
    const { job, trigger } = await start();
    await killAt(job, trigger, DECISION);
    await job.bucket.put('side/1.csv', rows('new'));
    outliveLeases();
    await job.deliver(trigger);
    expect(await job.ids()).toEqual(['1', '2', 'new']);
    expect(await job.manifests()).toHaveLength(1);
  });

  it('copies no part a second time', async () => {
    const { job, trigger } = await start();
    await killAt(job, trigger, /^emit/);
    const parts = (await job.staged()).filter((key) => /\/\d+$/.test(key));
    expect(parts).toHaveLength(2);
    for (const key of parts) await job.bucket.put(key, rows('again'));
    outliveLeases();
    await job.deliver(trigger);
    expect(await job.ids()).toEqual(['1', '2', 'old']);
  });

  it('stages the run again if its work area was emptied', async () => {
    const { job, trigger } = await start();
    await killAt(job, trigger, SECOND_PART);
    expect(await job.staged()).not.toEqual([]);
    for (const key of await job.staged()) await job.bucket.remove(key);
    outliveLeases();
    expect(await job.deliver(trigger)).toMatchObject({ kind: 'succeeded' });
    expect(await job.ids()).toEqual(['1', '2', 'old']);
  });

  it('is ended by the reaper with its last fault, and is open to a redrive', async () => {
    const { job, trigger } = await start();
    await expect(job.deliver(trigger, breaking(job.deployment, /^read /).changes)).rejects.toThrow(
      'a fault was injected',
    );
    const failure = { kind: 'fault', summary: expect.stringMatching(/used up.*a fault was injected/) };
    expect(await job.reap(trigger)).toMatchObject({ kind: 'failed', run: { failure } });
    expect(await job.reap(trigger)).toMatchObject({ kind: 'alreadyDone' });
    expect(await job.deliver(trigger)).toMatchObject({ kind: 'succeeded' });
    expect(job.events.map(({ status }) => status)).toEqual(['failed', 'succeeded']);
  });
});
