import { PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createS3Client } from '../../lib/storage/s3-client';
import { S3Storage } from '../../lib/storage/s3-storage';
import { startMinio } from '../support/services.js';
import { readAll, storageContract } from '../support/storage-contract.js';

let minio;
beforeAll(async () => {
  minio = await startMinio();
});
afterAll(() => minio?.stop());

const newStorage = () => new S3Storage(createS3Client(), { copyRangeBytes: 5 << 20 });

storageContract('MinIO', async () => ({ storage: newStorage(), folder: `${(await minio.bucket()).url}/root` }));

test('in a versioned bucket, a pinned object stays readable after it is replaced', async () => {
  const [storage, bucket] = [newStorage(), await minio.bucket()];
  const versioning = { Bucket: bucket.name, VersioningConfiguration: { Status: 'Enabled' } };
  await minio.client.send(new PutBucketVersioningCommand(versioning));
  await bucket.put('a.csv', 'first');
  const pinned = await storage.stat(`${bucket.url}/a.csv`);
  await bucket.put('a.csv', 'second');
  expect(String(await readAll(storage, pinned))).toBe('first');
});
