// What a deployed job puts in a bucket that a consumer collects from.
import { HeadObjectCommand } from '@aws-sdk/client-s3';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { deploy, outliveLeases, resetClock, rows } from '../support/deployed.js';
import { breaking } from '../support/faults.js';
import { memoryS3 } from '../support/memory-s3.js';
import { startS3 } from '../support/s3.js';

let s3;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3.stop());
afterEach(resetClock);

it.each([
  ['once it has a receipt', false, /^emit/],
  ['in a versioned bucket, even without a receipt', true, /^create .*receipt/],
])('does not publish a collected part again after a crash, %s', async (_, versioned, label) => {
  const job = await deploy(memoryS3({ versioned }));
  const trigger = await job.bucket.put('in/a.csv', rows(1, 2, 3));
  await expect(job.deliver(trigger, breaking(job.deployment, label, { kills: true }).changes)).rejects.toThrow(
    'injected',
  );
  const collected = await job.ids();
  await job.deployment.storage.clear(`${job.bucket.url}/out`);
  outliveLeases();
  expect((await job.deliver(trigger)).kind).toBe('succeeded');
  expect([collected, await job.ids(), await job.staged()]).toEqual([['1', '2', '3'], [], []]);
});

it("lets a file take the name of the empty object that came before it, but not another file's", async () => {
  const job = await deploy(s3, { output: { name: '{source}-{part}.csv', redshiftManifest: '{source}.list' } });
  const kinds = [];
  for (const text of ['', rows(1), rows(2)])
    kinds.push((await job.deliver(await job.bucket.put('in/a.csv', Buffer.from(text)))).kind);
  expect([kinds, await job.bucket.text('out/a-00000.csv')]).toEqual([['succeeded', 'succeeded', 'failed'], rows(1)]);
});

it('keeps an empty object from replacing a file of the same second', async () => {
  const job = await deploy(s3, { output: { name: '{source}-{part}.csv', onExisting: 'replace' } });
  const real = await job.bucket.put('in/a.csv', rows(1));
  await job.deliver(real);
  const empty = { ...(await job.bucket.put('in/a.csv', Buffer.alloc(0))), time: real.time };
  expect([(await job.deliver(empty)).kind, await job.ids()]).toEqual(['skipped', ['1']]);
});

it.each([
  [{}, 'text/csv; charset=utf-8'],
  [{ encoding: 'windows-1252' }, 'text/csv; charset=windows-1252'],
  [{ format: 'jsonl' }, 'application/x-ndjson'],
  [{ format: 'parquet' }, 'application/vnd.apache.parquet'],
  [{ compression: 'gzip' }, 'application/gzip'],
])('gives the parts of %j the type %s, and the other files theirs', async (output, type) => {
  const job = await deploy(s3, { onError: 'reject', output: { ...output, redshiftManifest: '{run}/list' } });
  await job.deliver(await job.bucket.put('in/a.csv', rows(1, 'bad,row')));
  const [{ parts, rejects, redshiftManifest }] = await job.manifests();
  const typeOf = async (path) => {
    const address = { Bucket: job.bucket.name, Key: path.slice(job.bucket.url.length + 1) };
    return (await s3.client.send(new HeadObjectCommand(address))).ContentType;
  };
  expect(await Promise.all([parts[0].path, rejects, redshiftManifest].map(typeOf))).toEqual([
    type,
    'application/x-ndjson',
    'application/json',
  ]);
});
