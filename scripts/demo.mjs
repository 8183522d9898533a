// Runs the main example as it runs in AWS, against servers on loopback: an upload, its event, the bundled handler.
import '../test/support/s3-setup.js';
import { readFileSync } from 'node:fs';
import { styleText } from 'node:util';
import { deployLocally, keyOf } from '../test/support/local-deployment.js';
import { startS3 } from '../test/support/s3.js';

const JOB = 'examples/orders/job.yaml';
const KEY = 'incoming/eu/2026-03-09.csv';

const heading = (text) => console.log(`\n${styleText('bold', text)}`);
const show = (text) => console.log(text.trimEnd().replace(/^(?=.)/gm, '   '));
const firstLines = (text, count) => [...text.split('\n').slice(0, count), '…'].join('\n');

const s3 = await startS3();
const jobText = readFileSync(JOB, 'utf8');
const job = await deployLocally(s3, jobText);
try {
  heading(`1. The job, ${JOB}`);
  show(jobText);

  const orders = readFileSync(`examples/orders/${KEY}`, 'utf8');
  await job.triggers.send(await job.upload(KEY, orders));
  heading(`2. ${KEY} is uploaded to an S3 server at ${s3.endpoint}`);
  show(firstLines(orders, 4));

  heading('3. Its event goes through SQS to the Lambda handler, dist/functions/worker.mjs');
  const worker = job.startWorker();
  const { logs } = await job.triggers.feed(worker);
  const run = logs.find(({ outcome }) => outcome === 'succeeded')?.run;
  if (!run) throw new Error(`The run did not succeed:\n${JSON.stringify(logs, null, 2)}`);
  show(`The run succeeded: ${run.rows.read} rows read, ${run.rows.written} written in ${run.parts} parts.`);

  const manifest = await job.bucket.text(keyOf(run.manifest));
  heading('4. The parts, each with its header and footer');
  for (const { path, rows } of JSON.parse(manifest).parts) {
    show(`\n${styleText('cyan', `${keyOf(path)} (${rows} rows)`)}`);
    show(await job.bucket.text(keyOf(path)));
  }

  heading(`5. The manifest, ${keyOf(run.manifest)}`);
  show(manifest);
} finally {
  await job.stop();
  await s3.stop();
}
