// Runs one large object on MinIO twice, through the bundled handlers: in one function, and in shards on two warm
// workers, one of which is killed in the middle of a shard. Linux only, since it reads /proc.
//   node bench/fan-out.mjs ORDERS.csv [COPIES] [SHARDS]
import '../test/support/s3-setup.js';
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { objectCreated, sqsEvent } from '../test/support/aws-events.js';
import { deployLocally, keyOf } from '../test/support/local-deployment.js';
import { startS3 } from '../test/support/s3.js';
import { startMinio } from '../test/support/services.js';
import { usageOf } from './measure.mjs';

const [source, copies = 10, shards = 40] = process.argv.slice(2);
const JOB = `
name: large
inputs: { orders: { path: "in/*.csv" } }
steps:
  - mergeColumns: { target: full_name, columns: [first_name, last_name], removeSources: true }
output: { path: out, splitEvery: 100000, footer: true }
triggers: { upload: orders }
`;

const text = readFileSync(source);
const body = text.subarray(text.indexOf('\n') + 1);
// MinIO drops an upload whose chunks are very large.
const inMebibytes = (whole) =>
  Array.from({ length: Math.ceil(whole.length / 2 ** 20) }, (_, at) => whole.subarray(at << 20, (at + 1) << 20));
const chunks = [text, ...Array(copies - 1).fill(body)].flatMap(inMebibytes);
const bytes = chunks.reduce((sum, chunk) => sum + chunk.length, 0);

const spent = {};
function record(name, before, { seconds, mebibytes }) {
  const { calls = 0, cpuSeconds = 0, peakMiB = 0 } = spent[name] ?? {};
  spent[name] = {
    calls: calls + 1,
    cpuSeconds: cpuSeconds + seconds - before.seconds,
    peakMiB: Math.max(peakMiB, mebibytes),
  };
}

async function measured(name, lambda, event) {
  const before = usageOf(lambda);
  const answer = await lambda.invoke(event);
  record(name, before, usageOf(lambda));
  return answer;
}

/** Deploys the job, uploads the object and delivers its event. */
async function deliver(s3, name, capacity) {
  const job = await deployLocally(s3, JOB, { capacity, sqsEndpoint: queues.endpoint });
  const worker = job.startWorker();
  const params = { Bucket: job.bucket.name, Key: 'in/orders.csv', Body: Readable.from(chunks), ContentLength: bytes };
  const { ETag } = await s3.client.send(new PutObjectCommand(params));
  const event = objectCreated({ bucket: params.Bucket, key: params.Key, etag: ETag });
  await measured(name, worker, sqsEvent([{ MessageId: '1', Body: JSON.stringify(event), Attributes: {} }]));
  return job;
}

async function execute(job) {
  const workers = [job.startShards(), job.startShards()];
  const { execution } = JSON.parse(job.executions[0].input);
  for (let turn; ; ) {
    const { result, logs } = await measured('coordinator', workers[0], { execution, turn });
    if (result.done) return;
    turn = result;
    const { kind } = logs[0];
    const tasks = JSON.parse(await job.work.text(turn.items));
    const drain = async (_, slot) => {
      for (let task = tasks.shift(); task !== undefined; task = tasks.shift()) {
        const event = { folder: execution.folder, round: turn.round, task };
        if (kind === 'shard' && task === shards >> 1) {
          await killDuring(workers[slot], event);
          workers[slot] = job.startShards();
        }
        await measured(kind, workers[slot], event);
      }
    };
    await Promise.all(workers.map(drain));
  }
}

async function killDuring(lambda, event) {
  const before = usageOf(lambda);
  const killed = assert.rejects(lambda.invoke(event), /process ended/);
  while (usageOf(lambda).seconds - before.seconds < spent.shard.cpuSeconds / spent.shard.calls / 3) await sleep(5);
  record('killed shard', before, usageOf(lambda));
  await Promise.all([lambda.stop(), killed]);
}

async function resultOf(s3, job) {
  const [key] = await job.bucket.keys('_manifests/');
  const { status, rows, parts } = JSON.parse(await job.bucket.text(key));
  const stored = [];
  for (const { path, ...part } of parts) {
    const hash = createHash('sha1');
    const { Body } = await s3.client.send(new GetObjectCommand({ Bucket: job.bucket.name, Key: keyOf(path) }));
    for await (const chunk of Body) hash.update(chunk);
    stored.push({ ...part, sha1: hash.digest('hex') });
  }
  await job.stop();
  return { status, rows, parts: stored };
}

const queues = await startS3();
const s3 = await startMinio();
try {
  const single = await resultOf(s3, await deliver(s3, 'one function'));
  // A shard is at most a quarter of the threshold.
  const capacity = { thresholdBytes: 4 * Math.ceil(bytes / shards), functionBytes: 2 ** 36, diskBytes: 2 ** 29 };
  const job = await deliver(s3, 'handover', capacity);
  await execute(job);
  assert.equal(single.status, 'succeeded');
  assert.deepEqual(await resultOf(s3, job), single);

  const { 'one function': one, ...others } = spent;
  const ratio = Object.values(others).reduce((sum, { cpuSeconds }) => sum + cpuSeconds, 0) / one.cpuSeconds;
  console.table(spent);
  console.log(
    `${bytes} bytes gave the same ${single.parts.length} parts; shards took ${ratio.toFixed(2)} times the CPU.`,
  );
  assert.ok(ratio <= 3 && Object.values(others).every(({ peakMiB }) => peakMiB <= 256), 'over budget');
} finally {
  await Promise.all([s3.stop(), queues.stop()]);
}
