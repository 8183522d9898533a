import { Duration, RemovalPolicy, Stack, Token } from 'aws-cdk-lib';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import {
  BlockPublicAccess,
  Bucket,
  BucketEncryption,
  type BucketProps,
  type CfnBucket,
  type IBucket,
} from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import { boundsOf, type KeyPattern } from './key-pattern';
import { MESSAGE_RETENTION } from './queues';

const abortUnfinishedUploads = { abortIncompleteMultipartUploadAfter: Duration.days(2) };
/** Staged parts must outlive their message, which may wait 14 days in the queues and 14 more as a dead letter. */
const WORK_RETENTION = Duration.days(2 * MESSAGE_RETENTION.toDays() + 7);

function privateBucket(encryptionKey: IKey | undefined): BucketProps {
  return {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    enforceSSL: true,
    minimumTLSVersion: 1.2,
    removalPolicy: RemovalPolicy.RETAIN,
    ...(encryptionKey && { encryption: BucketEncryption.KMS, encryptionKey, bucketKeyEnabled: true }),
  };
}

/** Holds inputs, parts and manifests. */
export function dataBucket(scope: Construct, id: string, encryptionKey?: IKey, overrides: BucketProps = {}): Bucket {
  return new Bucket(scope, id, {
    ...privateBucket(encryptionKey),
    versioned: true,
    ...overrides,
    lifecycleRules: [
      abortUnfinishedUploads,
      ...(overrides.lifecycleRules ?? [{ noncurrentVersionExpiration: WORK_RETENTION }]),
    ],
  });
}

/** Holds parts until they are published. */
export function workBucket(scope: Construct, id: string, encryptionKey?: IKey): Bucket {
  return new Bucket(scope, id, {
    ...privateBucket(encryptionKey),
    lifecycleRules: [{ ...abortUnfinishedUploads, expiration: WORK_RETENTION }],
  });
}

/** A name for comparing paths at synthesis, when the real name may still be a token. */
function nameOf(bucket: IBucket): string {
  const chosen = (bucket.node.defaultChild as CfnBucket | undefined)?.bucketName;
  return [bucket.bucketName, chosen].find((name) => name && !Token.isUnresolved(name)) ?? bucket.node.addr;
}

export const rootOf = (bucket: IBucket): string => `s3://${nameOf(bucket)}`;

/** The buckets that a job's paths lead to: those it was given, and any that it names by URL. */
export class BucketFinder {
  private readonly byName: Map<string, IBucket>;

  constructor(
    private readonly scope: Construct,
    given: readonly IBucket[],
  ) {
    this.byName = new Map(given.map((bucket) => [nameOf(bucket), bucket]));
  }

  of(pattern: KeyPattern): IBucket {
    const name = String(boundsOf(pattern).bucket);
    const bucket = this.byName.get(name) ?? this.inStack(name);
    this.byName.set(name, bucket);
    return bucket;
  }

  /** One import for the whole stack, since two imports of a bucket would race to set its notifications. */
  private inStack(name: string): IBucket {
    const stack = Stack.of(this.scope);
    const id = `CatenaBucket-${name}`;
    return (stack.node.tryFindChild(id) as IBucket | undefined) ?? Bucket.fromBucketName(stack, id, name);
  }
}
