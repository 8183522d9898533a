// The suite that runs the bundled handler on MinIO, S3 to S3. The programs are those of `npm run test:services`.
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { median, printTable, usageOf } from './measure.mjs';
import { dataOf, here } from './workspace.mjs';

const SMALL_FILES = 10_000;
const ADDED_MS = 20;

/** One cold function, from its start to the end of one run. */
async function invoke(job, message) {
  await job.triggers.send(message);
  const [started, worker] = [performance.now(), job.startWorker()];
  const { logs } = await job.triggers.feed(worker);
  const usage = { ...usageOf(worker), elapsed: (performance.now() - started) / 1000 };
  await worker.stop();
  const run = logs.find(({ outcome }) => outcome === 'succeeded')?.run;
  if (!run) throw new Error(`the run did not succeed: ${JSON.stringify(logs)}`);
  return { ...usage, run };
}

const lineOf = (name, runs, megabytes) => [
  name,
  megabytes ? Math.round(megabytes / median(runs.map((run) => run.seconds))) : '',
  median(runs.map((run) => run.seconds)).toFixed(1),
  median(runs.map((run) => run.elapsed)).toFixed(1),
  Math.round(Math.max(...runs.map((run) => run.mebibytes))),
];

async function merge(deploy, minio, { rows, rounds }) {
  const { PutObjectCommand } = await import('@aws-sdk/client-s3');
  const { objectCreated } = await import('../test/support/aws-events.js');
  const file = join(await dataOf(rows), 'orders.csv');
  const { size } = statSync(file);
  const job = await deploy(`${readFileSync(here('jobs/merge.yaml'), 'utf8')}triggers: { upload: orders }\n`);
  const object = { Bucket: job.bucket.name, Key: 'orders.csv' };
  const runs = [];
  for (let round = 0; round < rounds; round++) {
    const { ETag } = await minio.client.send(
      new PutObjectCommand({ ...object, Body: createReadStream(file), ContentLength: size }),
    );
    runs.push(await invoke(job, objectCreated({ bucket: object.Bucket, key: object.Key, etag: ETag })));
    for (const key of await job.bucket.keys('out/')) await job.bucket.remove(key);
  }
  return lineOf('merge', runs, size / 1e6);
}

async function smallParts(deploy) {
  const job = await deploy(
    '{ name: parts, inputs: { a: { path: in.csv } }, output: { path: out, splitEvery: 1 }, triggers: { upload: a } }',
  );
  const result = await invoke(job, await job.upload('in.csv', `id\n${'1\n'.repeat(SMALL_FILES)}`));
  if (result.run.parts !== SMALL_FILES) throw new Error(`the run wrote ${result.run.parts} parts`);
  return lineOf(`10,000 parts, ${ADDED_MS} ms added to each request`, [result]);
}

async function smallInputs(deploy) {
  const job = await deploy(
    '{ name: inputs, inputs: { a: { path: go.csv }, b: { path: in/* } }, output: { path: out }, triggers: { upload: a } }',
  );
  await pMap(Array(SMALL_FILES).keys(), (index) => job.bucket.put(`in/${index}.csv`, `id\n${index}\n`), {
    concurrency: 16,
  });
  const result = await invoke(job, await job.upload('go.csv', 'id\n'));
  if (result.run.rows.written !== SMALL_FILES) throw new Error(`the run wrote ${result.run.rows.written} rows`);
  return lineOf(`10,000 inputs, ${ADDED_MS} ms added to each request`, [result]);
}

export async function handler(settings) {
  // These set dummy credentials and load the SDK, which the other suites have no use for.
  await import('../test/support/s3-setup.js');
  const { deployLocally } = await import('../test/support/local-deployment.js');
  const { startRecordingProxy } = await import('../test/support/recording-proxy.js');
  (await import('../test/support/programs.js')).installPrograms();
  const sqs = await (await import('../test/support/s3.js')).startS3();
  const minio = await (await import('../test/support/services.js')).startMinio();
  const slow = await startRecordingProxy(minio.endpoint);
  slow.denies = () => sleep(ADDED_MS, false);
  const started = [slow, minio, sqs];
  const deployer = (through) => async (text) => {
    started.unshift(await deployLocally(minio, text, { sqsEndpoint: sqs.endpoint, through }));
    return started[0];
  };
  try {
    const lines = [
      await smallParts(deployer(slow.endpoint)),
      await smallInputs(deployer(slow.endpoint)),
      // Last, because MinIO stays busy with its gigabytes for a while.
      await merge(deployer(), minio, settings),
    ];
    printTable('The bundled handler on MinIO', ['', 'MB per CPU-second', 'CPU, s', 'Elapsed, s', 'Peak MiB'], lines);
  } finally {
    for (const running of started) await running.stop();
  }
}
