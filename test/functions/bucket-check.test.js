import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';

const BUCKETS = { 'landing-old': 'eu-west-1', near: 'eu-west-1', far: 'us-west-2' };

// It stands in for S3's ListBuckets, and for the URL that takes CloudFormation's answers.
const answers = [];
const server = createServer(async (request, response) => {
  if (request.method === 'PUT') return response.end(void answers.push(await json(request)));
  const prefix = new URL(request.url, endpoint).searchParams.get('prefix');
  if (prefix === 'silent') return;
  if (prefix === 'denied') return response.writeHead(403).end('<Error><Code>AccessDenied</Code></Error>');
  const buckets = Object.entries(BUCKETS)
    .filter(([name]) => name.startsWith(prefix))
    .map(([name, region]) => `<Bucket><Name>${name}</Name><BucketRegion>${region}</BucketRegion></Bucket>`);
  response.end(`<ListAllMyBucketsResult><Buckets>${buckets.join('')}</Buckets></ListAllMyBucketsResult>`);
});

let endpoint;
let handler;
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  endpoint = `http://127.0.0.1:${server.address().port}`;
  vi.stubEnv('AWS_ENDPOINT_URL', endpoint);
  ({ handler } = await import('../../functions/bucket-check'));
});
afterAll(() => {
  vi.unstubAllEnvs();
  server.closeAllConnections();
  server.close();
});

const failure = (reason) => ({ Status: 'FAILED', Reason: expect.stringMatching(reason) });

test.each([
  ['Create', 'near', { Status: 'SUCCESS' }],
  ['Update', 'far', failure(/far is in us-west-2, and the stack in eu-west-1/)],
  ['Create', 'landing', failure(/has no bucket landing/)],
  ['Create', 'denied', failure(/cannot be listed: AccessDenied/)],
  ['Create', 'silent', failure(/cannot be listed: AbortError/)],
  ['Delete', 'far', { Status: 'SUCCESS' }],
])('the check answers %s of the bucket %s', async (RequestType, BucketName, answer) => {
  const ids = { StackId: 'stack', RequestId: 'request', LogicalResourceId: 'Check' };
  const ResourceProperties = { BucketName, Region: 'eu-west-1' };
  const context = { getRemainingTimeInMillis: () => (BucketName === 'silent' ? 10_050 : 60_000) };
  await handler({ RequestType, ResourceProperties, ResponseURL: `${endpoint}/answer`, ...ids }, context);
  expect(answers.pop()).toEqual({ ...answer, ...ids, PhysicalResourceId: 'Check' });
});
