// The deployed state machine, unedited, on moto. It invokes the bundled handler through a front of this test's own.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { GetFunctionCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand } from '@aws-sdk/client-s3';
import * as sfn from '@aws-sdk/client-sfn';
import { Size } from 'aws-cdk-lib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BatchJob } from '../../dist/cdk.js';
import { deployStack } from '../support/cloudformation.js';
import { startFunction } from '../support/lambda.js';
import { awsEnvironment, keyOf } from '../support/local-deployment.js';
import { runJob } from '../support/run-job.js';
import { startMoto } from '../support/services.js';
import { openQueue } from '../support/sqs.js';
import { jobFile, newStack } from '../support/synthesis.js';

const [HEADER, ...LINES] = readFileSync('examples/orders/incoming/eu/2026-03-09.csv', 'utf8').split(/(?<=\n)/);
const INPUT = HEADER + LINES.join('').repeat(40);
const steps = [{ addFields: [{ name: 'line', from: 'sourceLine' }] }];
const output = { path: 'out', splitEvery: 250, trailer: '{rows}' };

// LocalStack would run the functions itself.
describe.skipIf(process.env.CATENA_LOCALSTACK)('on moto', () => {
  let aws, worker, shards;
  let turn = Promise.resolve();
  const front = createServer(async (request, response) => {
    const { method, url: path, headers } = request;
    if (!path.endsWith('/invocations')) {
      const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      return request.pipe(forward(aws.endpoint, { method, path, headers }, relay));
    }
    const event = await json(request);
    turn = turn
      .then(() => shards.invoke(event))
      .then(
        ({ result }) => response.end(JSON.stringify(result)),
        ({ message }) =>
          response
            .writeHead(200, { 'x-amz-function-error': 'Unhandled' })
            .end(JSON.stringify({ errorType: 'Error', errorMessage: message })),
      );
  });

  beforeAll(async () => {
    await once(front.listen(0, '127.0.0.1'), 'listening');
    aws = await startMoto(front.address().port);
  });
  afterAll(async () => {
    await Promise.all([worker?.stop(), shards?.stop(), aws?.stop()]);
    front.close().closeAllConnections();
  });

  test('a large upload runs through the state machine to the parts of one process', async () => {
    const { endpoint, client } = aws;
    const stack = newStack();
    const job = new BatchJob(stack, 'Orders', {
      jobFile: jobFile({ steps, output }),
      fanOutThreshold: Size.kibibytes(100),
    });
    const { idOf, codeOf } = await deployStack(aws, stack);

    // moto runs only a state machine that was created after it was told to run them.
    const states = new sfn.SFNClient({ endpoint });
    const deployed = await states.send(
      new sfn.DescribeStateMachineCommand({ stateMachineArn: idOf(job.stateMachine) }),
    );
    const body = JSON.stringify({ stepfunctions: { execute_state_machine: true } });
    await fetch(`${endpoint}/moto-api/config`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    });
    const { name, definition, roleArn } = deployed;
    const { stateMachineArn } = await states.send(new sfn.CreateStateMachineCommand({ name, definition, roleArn }));

    const start = async (lambda) => {
      const describe = new GetFunctionCommand({ FunctionName: idOf(lambda) });
      const { Handler, Environment } = (await new LambdaClient({ endpoint }).send(describe)).Configuration;
      const [taskRoot, environment] = [codeOf(lambda), { ...awsEnvironment(), ...Environment.Variables }];
      return startFunction({ file: join(taskRoot, Handler.replace('.handler', '.mjs')), taskRoot, environment });
    };
    [worker, shards] = await Promise.all([job.worker, job.shards].map(start));

    const Bucket = idOf(job.bucket);
    await client.send(new PutObjectCommand({ Bucket, Key: 'incoming/large.csv', Body: INPUT }));
    const { logs } = await openQueue(endpoint, idOf(job.queue)).feed(worker, { waitSeconds: 20 });
    expect(logs).toMatchObject([{ outcome: 'fannedOut' }]);

    const latest = async () => (await states.send(new sfn.ListExecutionsCommand({ stateMachineArn }))).executions[0];
    while ((await latest()).status === 'RUNNING') await sleep(500);
    expect(await latest()).toMatchObject({ name: logs[0].execution.name, status: 'SUCCEEDED' });

    const text = async (url) =>
      (await client.send(new GetObjectCommand({ Bucket, Key: keyOf(url) }))).Body.transformToString();
    const manifest = JSON.parse(await text(logs[0].execution.manifest));
    const single = await runJob({ files: INPUT, steps, output });
    expect(manifest).toMatchObject({ status: 'succeeded', rows: single.rows, parts: single.written });
    expect(await Promise.all(manifest.parts.map(({ path }) => text(path)))).toEqual(single.parts);
    expect((await client.send(new ListObjectsV2Command({ Bucket: idOf(job.workBucket) }))).KeyCount).toBe(0);
  });
});
