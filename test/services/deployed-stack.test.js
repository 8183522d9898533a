import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GetFunctionCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand } from '@aws-sdk/client-s3';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { BatchJob } from '../../dist/cdk.js';
import { deployStack } from '../support/cloudformation.js';
import { startFunction } from '../support/lambda.js';
import { awsEnvironment, keyOf } from '../support/local-deployment.js';
import { startMoto } from '../support/services.js';
import { openQueue } from '../support/sqs.js';
import { newStack } from '../support/synthesis.js';

const ORDERS = readFileSync('examples/orders/incoming/eu/2026-03-09.csv', 'utf8');
const WAITING = { waitSeconds: 20 };

let aws, Bucket, worker, triggers, successes, failures;

beforeAll(async () => {
  aws = await startMoto();
  const stack = newStack();
  const job = new BatchJob(stack, 'Orders', { jobFile: 'examples/orders/job.yaml', params: { region: 'us' } });
  const listeners = ['Successes', 'Failures'].map((id) => new Queue(stack, id));
  job.onSuccess('OnSuccess', new SqsQueue(listeners[0]));
  job.onFailure('OnFailure', new SqsQueue(listeners[1]));

  const { idOf, codeOf } = await deployStack(aws, stack);
  Bucket = idOf(job.bucket);
  [triggers, successes, failures] = [job.queue, ...listeners].map((queue) => openQueue(aws.endpoint, idOf(queue)));

  const describe = new GetFunctionCommand({ FunctionName: idOf(job.worker) });
  const { Handler, Environment } = (await new LambdaClient({ endpoint: aws.endpoint }).send(describe)).Configuration;
  const taskRoot = codeOf(job.worker);
  const file = join(taskRoot, Handler.replace('.handler', '.mjs'));
  worker = startFunction({ file, taskRoot, environment: { ...awsEnvironment(), ...Environment.Variables } });
});

afterAll(async () => {
  await worker?.stop();
  await aws?.stop();
});

const put = (Key, Body) => aws.client.send(new PutObjectCommand({ Bucket, Key, Body }));
const text = async (url) =>
  (await aws.client.send(new GetObjectCommand({ Bucket, Key: keyOf(url) }))).Body.transformToString();
const manifestFrom = async (queue) => {
  const [{ Body }] = await queue.receive(WAITING);
  return JSON.parse(await text(JSON.parse(Body).detail.manifest));
};

test('an upload goes through the deployed rule and queue to the handler, whose success reaches onSuccess', async () => {
  await put('incoming/eu/other region.csv', ORDERS);
  await put('incoming/us/march 9+é.csv', ORDERS);
  const { logs, failed } = await triggers.feed(worker, WAITING);
  expect(logs).toMatchObject([{ outcome: 'succeeded' }]);
  expect(failed).toEqual([]);

  const { status, inputs, parts } = await manifestFrom(successes);
  expect([status, keyOf(inputs[0].path)]).toEqual(['succeeded', 'incoming/us/march 9+é.csv']);
  expect(parts.map(({ rows }) => rows)).toEqual([10, 10, 4]);
  expect(await text(parts[0].path)).toContain('Jürgen Weiß,Dresden');
  expect(await triggers.receive()).toEqual([]);
  expect(await failures.receive()).toEqual([]);
});

test('a bad upload leaves no part, and its failure reaches onFailure', async () => {
  const countParts = async () => (await aws.client.send(new ListObjectsV2Command({ Bucket, Prefix: 'out/' }))).KeyCount;
  const before = await countParts();
  await put('incoming/us/cut short.csv', `${ORDERS}004125,2026`);
  await triggers.feed(worker, WAITING);
  expect(await manifestFrom(failures)).toMatchObject({ status: 'failed', error: expect.stringContaining('line 27') });
  expect(await countParts()).toBe(before);
});
