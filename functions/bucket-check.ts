// Fails a deployment whose uploads would come from a bucket in another account or Region, and so never start a run.
import { paginateListBuckets, S3Client } from '@aws-sdk/client-s3';
import type { CloudFormationCustomResourceEvent, Context } from 'aws-lambda';
import { type BucketCheck, UPLOAD_BUCKET_RULE } from '../lib/job/deployment-contract';
import { heedingDeadlines, requestsUntil } from '../lib/storage/deadline';
import { SHORT_REQUESTS } from './environment';

/** Kept for the answer. Without one, CloudFormation waits for an hour. */
const RESERVE_MS = 10_000;

const client = heedingDeadlines(new S3Client(SHORT_REQUESTS));

/** Unlike a request to the bucket, the account's list of buckets cannot be denied by the bucket's policy. */
async function problemWith({ BucketName, Region }: BucketCheck): Promise<string | undefined> {
  for await (const { Buckets = [] } of paginateListBuckets({ client }, { Prefix: BucketName })) {
    const region = Buckets.find(({ Name }) => Name === BucketName)?.BucketRegion;
    if (region === Region) return undefined;
    if (region) return `The bucket ${BucketName} is in ${region}, and the stack in ${Region}. ${UPLOAD_BUCKET_RULE}`;
  }
  return `This account has no bucket ${BucketName}. ${UPLOAD_BUCKET_RULE}`;
}

export async function handler(event: CloudFormationCustomResourceEvent<BucketCheck>, context: Context): Promise<void> {
  const deadline = new Date(Date.now() + context.getRemainingTimeInMillis() - RESERVE_MS);
  const { RequestType, ResourceProperties, ResponseURL, StackId, RequestId, LogicalResourceId } = event;
  const Reason =
    RequestType === 'Delete'
      ? undefined
      : await requestsUntil(deadline, () => problemWith(ResourceProperties)).catch(
          (error) => `The account's buckets cannot be listed: ${error}`,
        );
  const ids = { StackId, RequestId, LogicalResourceId, PhysicalResourceId: LogicalResourceId };
  // Bytes, since fetch would give text a content type, which the URL was not signed for.
  const body = Buffer.from(JSON.stringify({ Status: Reason ? 'FAILED' : 'SUCCESS', Reason, ...ids }));
  const response = await fetch(ResponseURL, { method: 'PUT', body });
  if (!response.ok) throw new Error(`CloudFormation refused the answer with status ${response.status}`);
}
