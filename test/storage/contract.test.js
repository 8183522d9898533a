import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { openStorage } from '../../lib/storage/open-storage';
import { createS3Client } from '../../lib/storage/s3-client';
import { S3Storage } from '../../lib/storage/s3-storage';
import { startS3 } from '../support/s3.js';
import { scratch } from '../support/scratch.js';
import { md5, patterned, readAll, storageContract, watchUploads } from '../support/storage-contract.js';

let s3;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3.stop());

storageContract('a local folder', () => ({ storage: openStorage(), folder: scratch() }));

storageContract('S3', async () => {
  const client = createS3Client();
  const storage = new S3Storage(client, { copyRangeBytes: 5 << 20 });
  return { storage, folder: `${(await s3.bucket()).url}/root`, uploads: watchUploads(client) };
});

it.each(['close', 'abort'])('can %s a file that has outgrown the parts of one upload', async (end) => {
  const [storage, bucket] = [new S3Storage(createS3Client(), { maxParts: 1 }), await s3.bucket()];
  const [sink, bytes] = [storage.create(`${bucket.url}/file`), patterned(11 << 20)];
  for (let at = 0; at < bytes.length; at += 1 << 20) await sink.write(bytes.subarray(at, at + (1 << 20)));
  const checksum = await sink[end]();
  expect(await bucket.keys()).toEqual(end === 'close' ? ['file'] : []);
  if (end === 'abort') return;
  const stored = await readAll(storage, await storage.stat(`${bucket.url}/file`));
  expect([md5(stored), checksum]).toEqual([md5(bytes), crc32(bytes)]);
});

it('moves a file from a folder to S3 and back', async () => {
  const [storage, folder, bucket] = [openStorage(), scratch({ a: 'text' }), await s3.bucket()];
  const up = { from: `${folder}/a`, to: `${bucket.url}/b`, bytes: 4 };
  expect(await storage.wasMoved(up)).toBe(false);
  await storage.move(up);
  expect(await storage.wasMoved(up)).toBe(true);
  expect(await bucket.text('b')).toBe('text');
  await storage.move({ from: `${bucket.url}/b`, to: `${folder}/c/d`, bytes: 4 });
  expect(readFileSync(`${folder}/c/d`, 'utf8')).toBe('text');
});

it('names a bucket that does not exist', async () => {
  await expect(openStorage().get('s3://no-such-bucket/a')).rejects.toThrow(/s3:\/\/no-such-bucket\/a.*bucket/);
});
