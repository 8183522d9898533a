// With a destination bucket, a job's state is in its own bucket, where release 0.1.0 kept it in the destination.
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { withFormerState } from '../../lib/commit/former-state';
import { listManifests } from '../../lib/commit/history';
import { asDeployed } from '../../lib/job/deployment-contract';
import { parseJobFile } from '../../lib/job/job-file';
import { outlineJob } from '../../lib/job/outline';
import { deploy, outliveLeases, resetClock, rows, tick } from '../support/deployed.js';
import { breaking } from '../support/faults.js';
import { startS3 } from '../support/s3.js';

let s3;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3.stop());
afterEach(resetClock);

const schedule = 'rate(1 hour)';
const inputs = { main: { path: 'in/*', fields: [{ name: 'id', type: 'integer' }] } };

async function deployTwice({ output, ...more } = {}) {
  const [job, partner] = await Promise.all([deploy(s3), s3.bucket()]);
  const fileWith = (manifests) => {
    const definition = { name: 'orders', inputs, onError: 'reject', triggers: { upload: 'main' }, ...more };
    const text = JSON.stringify({ ...definition, output: { path: 'out', splitEvery: 1, ...output, manifests } });
    return asDeployed(parseJobFile(text), {}, partner.url);
  };
  const manifests = output?.manifests ?? '_manifests';
  const [before, jobFile] = [fileWith(`${partner.url}/${manifests}`), fileWith(manifests)];
  const { storage } = withFormerState(job.deployment.storage, outlineJob(jobFile), job.bucket.url, partner.url);
  const contentsOf = async (prefix) => Promise.all((await partner.keys(prefix)).map(partner.text));
  return {
    ...job,
    partner,
    contentsOf,
    storage,
    deliverBefore: (trigger) => job.deliver(trigger, { jobFile: before }),
    async killBefore(trigger, label) {
      const { changes } = breaking(job.deployment, label, { kills: true });
      await expect(job.deliver(trigger, { jobFile: before, ...changes })).rejects.toThrow('a fault was injected');
      outliveLeases();
    },
    deliver: async (trigger) => (await job.deliver(trigger, { jobFile, storage })).kind,
  };
}

it('only the parts reach the destination', async () => {
  const job = await deployTwice({ output: { name: 'latest-{part}.csv' } });
  expect(await job.deliver(await job.bucket.put('in/a', rows(1, 'secret')))).toBe('succeeded');
  expect(await job.partner.keys()).toEqual(['out/latest-00000.csv']);
  const [{ rejects }] = await job.manifests();
  expect(await job.bucket.text(rejects.slice(job.bucket.url.length + 1))).toContain('secret');
});

it('a run that is recorded in the destination is not repeated, even once its object is gone', async () => {
  const job = await deployTwice();
  const upload = await job.bucket.put('in/a', rows(1));
  await job.deliverBefore(upload);
  expect(await job.deliver(upload)).toBe('alreadyDone');
  await job.bucket.remove('in/a');
  expect([await job.deliver(upload), job.events.length]).toEqual(['alreadyDone', 1]);
});

it.each([
  ['running', /^putIf .* publishing$/],
  ['publishing', /^move .*00001/],
])('a run left %s in the destination is finished, and nothing more is recorded there', async (_, label) => {
  const job = await deployTwice({ output: { name: 'latest-{part}.csv' } });
  const upload = await job.bucket.put('in/a', rows(1, 'secret', 2));
  await job.killBefore(upload, label);
  const recorded = await job.contentsOf('_manifests/');
  expect([await job.deliver(upload), await job.deliver(upload)]).toEqual(['succeeded', 'alreadyDone']);
  expect([await job.contentsOf('out/'), await job.contentsOf('_manifests/')]).toEqual([[rows(1), rows(2)], recorded]);
  expect(await job.manifests()).toMatchObject([{ rejects: expect.stringContaining(job.bucket.url) }]);
});

it('a ledger in the destination still counts, with its unfinished run, though manifests go by date', async () => {
  const job = await deployTwice({
    dates: { hour: { format: 'yyyy/HH' } },
    output: { manifests: 'runs/${hour}' },
    triggers: { schedule, incremental: true },
  });
  await job.bucket.put('in/a', rows(1));
  await job.deliverBefore(tick(0));
  await job.bucket.put('in/b', rows(2, 3));
  await job.killBefore(tick(1), /^move .*00001/);
  await job.bucket.put('in/c', rows(4));
  expect([await job.deliver(tick(2)), await job.deliver(tick(3))]).toEqual(['succeeded', 'nothingNew']);
  expect((await job.contentsOf('out/')).sort()).toEqual([1, 2, 3, 4].map((id) => rows(id)));
  expect(await listManifests(job.storage, `${job.bucket.url}/runs/`, Number.POSITIVE_INFINITY)).toHaveLength(3);
});

it('a name that is reserved in the destination is kept from an older trigger, and cleared by a newer', async () => {
  const output = { name: 'latest-{part}.csv', onExisting: 'replace' };
  const job = await deployTwice({ output, triggers: { schedule } });
  await job.bucket.put('in/a', rows(1, 2));
  await job.deliverBefore(tick(1));
  await job.bucket.put('in/a', rows(3));
  expect([await job.deliver(tick(0)), await job.deliver(tick(2))]).toEqual(['skipped', 'succeeded']);
  expect(await job.contentsOf('out/')).toEqual([rows(3)]);
});
