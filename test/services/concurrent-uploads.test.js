import { setTimeout as sleep } from 'node:timers/promises';
import { PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { expect, onTestFinished, test } from 'vitest';
import { deployLocally, keyOf } from '../support/local-deployment.js';
import { startS3 } from '../support/s3.js';
import { startMinio } from '../support/services.js';

const UPLOADS = 200;
const DELIVERIES = 3;
const WORKERS = 9;
/** In the place of the wait for a lease to end. */
const BUSY_WAIT_MS = 200;
const JOB = `
name: orders
inputs: { orders: { path: "in/*.csv" } }
output: { path: out, splitEvery: 2, header: false }
triggers: { upload: orders }
`;

const rowsOf = (upload) => ['a', 'b', 'c'].map((row) => `${upload},${row}`);

test('200 concurrent uploads, each delivered three times to racing workers, give exactly 200 results', async () => {
  const [sqs, minio] = [await startS3(), await startMinio()];
  onTestFinished(() => Promise.all([sqs.stop(), minio.stop()]));
  const job = await deployLocally(minio, JOB, { sqsEndpoint: sqs.endpoint });
  onTestFinished(() => job.stop());
  const versioning = { Bucket: job.bucket.name, VersioningConfiguration: { Status: 'Enabled' } };
  await minio.client.send(new PutBucketVersioningCommand(versioning));

  const uploads = Array.from({ length: UPLOADS }, (_, upload) => upload);
  const events = await Promise.all(uploads.map((n) => job.upload(`in/${n}.csv`, ['id,row', ...rowsOf(n)].join('\n'))));
  // Side by side in the queue, so that different workers take an upload's deliveries at the same moment.
  for (const event of events) for (let copy = 0; copy < DELIVERIES; copy++) await job.triggers.send(event);

  const logs = [];
  async function drain(worker) {
    for (;;) {
      const invocation = await job.triggers.feed(worker, { batchSize: 1 });
      if (!invocation) return;
      logs.push(...invocation.logs);
      if (invocation.failed.length > 0) await sleep(BUSY_WAIT_MS);
    }
  }
  await Promise.all(Array.from({ length: WORKERS }, () => drain(job.startWorker())));

  const count = (kind) => logs.filter(({ outcome }) => outcome === kind).length;
  expect(count('busy'), 'deliveries raced').toBeGreaterThan(0);
  expect(count('succeeded') + count('alreadyDone')).toBe(UPLOADS * DELIVERIES);

  const read = (keys) => Promise.all(keys.map(job.bucket.text));
  const manifests = (await read(await job.bucket.keys('_manifests/orders/'))).map((text) => JSON.parse(text));
  expect(manifests.map(({ status }) => status)).toEqual(uploads.map(() => 'succeeded'));
  const parts = await job.bucket.keys('out/');
  expect(parts.toSorted()).toEqual(
    manifests.flatMap((manifest) => manifest.parts.map(({ path }) => keyOf(path))).sort(),
  );
  expect((await read(parts)).join('').trim().split('\n').sort()).toEqual(uploads.flatMap(rowsOf).sort());
  expect(new Set(job.bus.events.map(({ Detail }) => Detail.run)).size).toBe(UPLOADS);
  expect(await job.work.keys()).toEqual([]);
});
