import { PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createS3Client } from '../../lib/storage/s3-client';
import { S3Storage } from '../../lib/storage/s3-storage';
import { writeFile } from '../../lib/storage/write-file';
import { startMinio } from '../support/services.js';
import { md5, patterned, readAll, storageContract, watchUploads } from '../support/storage-contract.js';

let minio;
beforeAll(async () => {
  minio = await startMinio();
});
afterAll(() => minio?.stop());

const newStorage = (client = createS3Client()) => new S3Storage(client, { copyRangeBytes: 5 << 20 });

storageContract('MinIO', async () => {
  const client = createS3Client();
  return { storage: newStorage(client), folder: `${(await minio.bucket()).url}/root`, uploads: watchUploads(client) };
});

test('in a versioned bucket, a move is still known after its file was deleted', async () => {
  const [storage, bucket] = [newStorage(), await minio.bucket()];
  const versioning = { Bucket: bucket.name, VersioningConfiguration: { Status: 'Enabled' } };
  await minio.client.send(new PutBucketVersioningCommand(versioning));
  const move = { from: `${bucket.url}/staged`, to: `${bucket.url}/out/a b+é.csv`, bytes: 3 };
  for (const key of ['staged', 'out/a b+é.csv']) await bucket.put(key, 'one');
  await storage.remove([move.to]);
  expect(await storage.wasMoved(move)).toBe(false);
  await storage.move(move);
  await storage.remove([move.to]);
  expect(await storage.wasMoved(move)).toBe(true);
});

test('in a versioned bucket, a pinned object stays readable after it is replaced', async () => {
  const [storage, bucket] = [newStorage(), await minio.bucket()];
  const versioning = { Bucket: bucket.name, VersioningConfiguration: { Status: 'Enabled' } };
  await minio.client.send(new PutBucketVersioningCommand(versioning));
  await bucket.put('a.csv', 'first');
  const pinned = await storage.stat(`${bucket.url}/a.csv`);
  await bucket.put('a.csv', 'second');
  expect(String(await readAll(storage, pinned))).toBe('first');
});

test('small and large pieces are joined on the server, in order', async () => {
  const storage = newStorage();
  const { url } = await minio.bucket();
  const content = patterned(17 << 20);
  await writeFile(storage, `${url}/rows`, [content]);
  const object = await storage.stat(`${url}/rows`);
  const [head, tail] = [Buffer.from('header\n'), Buffer.from('trailer\n')];
  const ranges = [
    { start: 9, end: 1000 },
    { start: 1000, end: content.length },
  ];
  await storage.join(`${url}/joined`, [head, ...ranges.map((range) => ({ object, range })), tail]);
  const joined = await readAll(storage, await storage.stat(`${url}/joined`));
  expect(md5(joined)).toBe(md5(Buffer.concat([head, content.subarray(9), tail])));
});
