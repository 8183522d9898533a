import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { deploy, outliveLeases, resetClock, rows, tick } from '../support/deployed.js';
import { breaking, intercept } from '../support/faults.js';
import { startS3 } from '../support/s3.js';

let s3;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3.stop());
afterEach(resetClock);

const schedule = 'rate(1 hour)';
const incremental = (job) => deploy(s3, { triggers: { schedule, incremental: true }, ...job });
const consumed = async ({ bucket }) =>
  Object.keys(JSON.parse(await bucket.text('_manifests/orders/_ledger.json')).consumed).map((path) =>
    path.slice(bucket.url.length + 1),
  );

it('runs on all that matches, once for each scheduled time', async () => {
  const job = await deploy(s3, { triggers: { schedule } });
  await job.bucket.put('in/a.csv', rows(1));
  for (const hour of [0, 0, 1]) await job.deliver(tick(hour));
  expect(await job.ids()).toEqual(['1', '1']);
});

it('fails when its input has no file', async () => {
  const job = await deploy(s3, { triggers: { schedule } });
  expect((await job.deliver(tick(0))).run.failure.summary).toMatch(/no file matches .*in\/\*\*.*minFiles/);
});

it('does nothing, and writes nothing, when an incremental job has nothing new', async () => {
  const job = await incremental();
  expect(await job.deliver(tick(0))).toEqual({ kind: 'nothingNew' });
  expect([await job.bucket.keys(), job.events]).toEqual([[], []]);
});

it('takes new objects and new versions, in whichever input they arrive', async () => {
  const job = await incremental({ inputs: { eu: { path: 'eu/*' }, us: { path: 'us.csv' } } });
  await job.bucket.put('eu/a.csv', rows(1));
  await job.bucket.put('us.csv', rows(2));
  await job.deliver(tick(0));
  await job.bucket.put('eu/a.csv', rows(3));
  await job.deliver(tick(1));
  expect(await job.deliver(tick(2))).toEqual({ kind: 'nothingNew' });
  expect(await job.ids()).toEqual(['1', '2', '3']);
});

it('releases the inputs of a run that fails', async () => {
  const job = await incremental();
  await job.bucket.put('in/a.csv', rows(1));
  await job.bucket.put('in/b.csv', rows('bad,row'));
  expect(await job.deliver(tick(0))).toMatchObject({ kind: 'failed' });
  await job.bucket.put('in/b.csv', rows(2));
  await job.deliver(tick(1));
  expect(await job.ids()).toEqual(['1', '2']);
});

it('waits for the active run, and takes its inputs once that is dead', async () => {
  const job = await incremental();
  await job.bucket.put('in/a.csv', rows(1));
  await expect(job.deliver(tick(0), breaking(job.deployment, /^read /, { kills: true }).changes)).rejects.toThrow(
    'a fault was injected',
  );
  expect(await job.deliver(tick(1))).toMatchObject({ kind: 'busy' });
  outliveLeases();
  expect(await job.deliver(tick(1))).toMatchObject({ kind: 'succeeded' });
  expect(await job.deliver(tick(0))).toEqual({ kind: 'nothingNew' });
  expect(await job.ids()).toEqual(['1']);
});

it('leaves its objects to the next tick, without failing, if the active run outlasts its deliveries', async () => {
  const job = await incremental();
  await job.bucket.put('in/a.csv', rows(1));
  const killed = breaking(job.deployment, /^read /, { kills: true });
  await expect(job.deliver(tick(0), killed.changes)).rejects.toThrow('a fault was injected');
  expect([await job.reap(tick(1)), job.events]).toEqual([{ kind: 'leftToNextTick' }, []]);
});

it('makes as many calls at its tenth tick as at its second, and forgets objects that are gone', async () => {
  const job = await incremental();
  const calls = [];
  for (let hour = 0; hour < 10; hour++) {
    await job.bucket.put(`in/${hour}.csv`, rows(hour));
    await job.bucket.remove(`in/${hour - 2}.csv`);
    calls[hour] = 0;
    const counting = (_, call) => {
      calls[hour]++;
      return call();
    };
    await job.deliver(tick(hour), intercept(job.deployment, counting));
  }
  expect(calls[9]).toBe(calls[1]);
  expect(await consumed(job)).toEqual(['in/8.csv', 'in/9.csv']);
});

it('does not need old manifests to know what it read', async () => {
  const job = await incremental();
  await job.bucket.put('in/a.csv', rows(1));
  const { run } = await job.deliver(tick(0));
  await job.bucket.remove(`_manifests/orders/${run.run}.json`);
  expect(await job.deliver(tick(1))).toEqual({ kind: 'nothingNew' });
});

it("remembers yesterday's folder for a late tick, until its objects are gone", async () => {
  const job = await incremental({ dates: { day: { format: 'dd' } }, inputs: { main: { path: 'in/${day}/*' } } });
  await job.bucket.put('in/09/a.csv', rows(1));
  await job.bucket.put('in/10/a.csv', rows(2));
  for (const hour of [22, 24, 23]) await job.deliver(tick(hour));
  expect(await job.ids()).toEqual(['1', '2']);
  await job.bucket.remove('in/09/a.csv');
  await job.deliver(tick(25));
  expect(await consumed(job)).toEqual(['in/10/a.csv']);
});

it('keeps one ledger when its manifests go by date', async () => {
  const job = await incremental({ dates: { day: {} }, output: { manifests: '_manifests/${day}' } });
  await job.bucket.put('in/a.csv', rows(1));
  await job.deliver(tick(0));
  expect(await job.deliver(tick(24))).toEqual({ kind: 'nothingNew' });
});

it('publishes the parts of an older tick, but leaves the Redshift manifest to the newer', async () => {
  const job = await deploy(s3, { triggers: { schedule }, output: { redshiftManifest: 'copy', onExisting: 'replace' } });
  await job.bucket.put('in/a.csv', rows(1));
  const [newer, older] = [await job.deliver(tick(1)), await job.deliver(tick(0))];
  expect(older).toMatchObject({ kind: 'succeeded', run: { warnings: 1 } });
  const url = `${job.bucket.url}/out/${newer.run.run}/part-00000.csv`;
  expect(JSON.parse(await job.bucket.text('out/copy'))).toEqual({
    entries: [{ url, mandatory: true, meta: { content_length: 5 } }],
  });
});
