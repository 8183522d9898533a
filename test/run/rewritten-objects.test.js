// Objects that are uploaded again, copied onto themselves or archived, with events in any order.
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { deploy, rows, tick } from '../support/deployed.js';
import { memoryS3 } from '../support/memory-s3.js';

beforeEach(() => vi.useFakeTimers({ toFake: ['Date'], now: new Date('2025-03-09T00:10:00Z') }));
afterEach(() => vi.useRealTimers());

const HOURLY = { schedule: 'rate(1 hour)', incremental: true };
const SCANNED = { Metadata: { scanned: 'yes' } };
const wait = (seconds) => vi.setSystemTime(Date.now() + 1000 * seconds);

/** Each write comes a minute after the one before. */
async function open(versioned, definition) {
  const job = await deploy(memoryS3({ versioned }), definition);
  return {
    ...job,
    put(id, key = 'in/a.csv', metadata = undefined) {
      wait(60);
      return job.bucket.put(key, rows(id), metadata);
    },
    copy(upload, changes = SCANNED) {
      wait(60);
      return job.bucket.copy(upload, changes);
    },
    async deliverAll(...triggers) {
      for (const trigger of triggers) await job.deliver(trigger);
    },
    failures: () => job.events.flatMap(({ failure }) => failure?.code ?? []),
  };
}

describe.each([
  ['with', true],
  ['without', false],
])('in a bucket %s versions', (_, versioned) => {
  it('a copy onto itself is not published again, and a new upload of the same bytes is', async () => {
    const job = await open(versioned, { dates: { day: {} }, output: { manifests: '_manifests/${day}' } });
    const upload = await job.put(1);
    await job.deliver(upload);
    wait(86_400);
    expect(await job.deliver(await job.copy(upload))).toMatchObject({ kind: 'skipped' });
    await job.deliver(await job.put(1));
    expect([await job.ids(), job.failures()]).toEqual([['1', '1'], []]);
  });

  it.each([
    ['in order', [0, 1, 0, 1]],
    ['in reverse', [1, 0, 1, 0]],
  ])('an upload that is copied while queued is published once, with the events %s', async (_, order) => {
    const job = await open(versioned);
    const upload = await job.put(1);
    const triggers = [upload, await job.copy(upload)];
    await job.deliverAll(...order.map((index) => triggers[index]));
    expect([await job.ids(), job.failures()]).toEqual([['1'], []]);
  });

  it('a copy that brings earlier bytes back is a new run', async () => {
    const job = await open(versioned);
    for (const id of [1, 2, 1]) await job.deliver({ ...(await job.put(id)), copied: true });
    expect(await job.ids()).toEqual(['1', '1', '2']);
  });

  it.each(['upload-', 'orders/'])('a copy is told though the files named %s are gone', async (name) => {
    const job = await open(versioned);
    const upload = await job.put(1);
    await job.deliver(upload);
    const [file] = (await job.bucket.keys('_manifests/')).filter((key) => key.includes(name));
    await job.bucket.remove(file);
    await job.deliver(await job.copy(upload));
    expect(await job.ids()).toEqual(['1']);
  });

  it.each([
    ['between the uploads and again after', true],
    ['only after both', false],
  ])("the same bytes on two days run once on each, if the first day's event comes %s", async (_, early) => {
    const job = await open(versioned, { dates: { day: { format: 'dd' } }, output: { path: 'out/${day}' } });
    const first = await job.put(1);
    if (early) await job.deliver(first);
    wait(86_400);
    const second = await job.put(1);
    await job.deliverAll(first, second, first);
    expect((await job.bucket.keys('out/')).map((key) => key.slice(0, 6))).toEqual(['out/09', 'out/10']);
  });

  it("an upload never runs with a later one's metadata", async () => {
    const job = await open(versioned, {
      params: { tag: null },
      steps: [{ addFields: [{ name: 'tag', value: '${tag}' }] }],
      triggers: { upload: 'main', inject: ['tag'] },
    });
    await job.deliverAll(await job.put(1, 'in/a.csv', { tag: 'x' }), await job.put(1, 'in/a.csv', { tag: 'y' }));
    expect([await job.ids(), job.failures()]).toEqual(versioned ? [['1,x', '1,y'], []] : [['1,y'], ['upload-gone']]);
  });

  it.each([
    ['its event', (upload) => [upload, tick(1), tick(2)]],
    ['the tick', (upload) => [tick(1), upload, tick(2)]],
  ])('an upload, its copy and a second upload each count once when %s comes first', async (_, order) => {
    const job = await open(versioned, { triggers: { upload: 'main', ...HOURLY } });
    let hours = 0;
    const see = (upload) => job.deliverAll(...order(upload).map((each) => (each === upload ? each : tick(++hours))));
    const upload = await job.put(1);
    await see(upload);
    await see(await job.copy(upload));
    expect(await job.ids()).toEqual(['1']);
    await see(await job.put(1));
    expect([await job.ids(), job.failures()]).toEqual([['1', '1'], []]);
  });
});

it('a versioned bucket runs each version that was overwritten or deleted while queued', async () => {
  const job = await open(true);
  const triggers = [await job.put(1, 'in/a b.csv'), await job.put(2, 'in/a b.csv'), await job.put(3)];
  await job.bucket.remove('in/a.csv');
  await job.deliverAll(...[...triggers, ...triggers].map((each) => ({ ...each, key: each.key.replace(' ', '+') })));
  expect([await job.ids(), job.failures()]).toEqual([['1', '2', '3'], []]);
});

describe('an incremental tick', () => {
  it.each([SCANNED, { StorageClass: 'STANDARD_IA' }])(
    'passes over a copy with %j, but not a new upload',
    async (changes) => {
      const job = await open(false, { triggers: HOURLY });
      const upload = await job.put(1);
      await job.deliver(tick(1));
      await job.copy(upload, changes);
      expect(await job.deliver(tick(2))).toEqual({ kind: 'nothingNew' });
      await job.put(1);
      await job.deliver(tick(3));
      expect(await job.ids()).toEqual(['1', '1']);
    },
  );

  it("passes over the other inputs that an upload's run read", async () => {
    const inputs = { main: { path: 'in/*' }, side: { path: 'side/*' } };
    const job = await open(false, { inputs, triggers: { upload: 'main', ...HOURLY } });
    await job.put('side', 'side/a.csv');
    await job.deliverAll(await job.put(1), tick(1));
    expect(await job.ids()).toEqual(['1', 'side']);
  });

  it('reports an archived file and runs the others, and runs that one once it can be read', async () => {
    const job = await open(false, { triggers: HOURLY });
    const cold = await job.copy(await job.put(1, 'in/cold.csv'), { StorageClass: 'GLACIER' });
    await job.put(2);
    const reported = [];
    await job.deliver(tick(1), { report: ({ kind, run }) => reported.push([kind, run.failure.summary]) });
    expect([await job.ids(), reported]).toEqual([['2'], [['failed', expect.stringContaining('cold.csv is archived')]]]);
    await job.copy(cold, { StorageClass: 'STANDARD' });
    await job.deliver(tick(2));
    expect([await job.ids(), job.failures()]).toEqual([['1', '2'], ['unread-input']]);
  });
});

it('any other run fails once on an archived file, and names it', async () => {
  const job = await open(false, { triggers: { schedule: 'rate(1 hour)' } });
  await job.copy(await job.put(1), { StorageClass: 'GLACIER' });
  const failure = { code: 'archived-input', summary: expect.stringContaining('in/a.csv: it is archived') };
  expect(await job.deliver(tick(1))).toMatchObject({ kind: 'failed', run: { failure } });
  expect(await job.deliver(tick(1))).toMatchObject({ kind: 'alreadyDone' });
});
