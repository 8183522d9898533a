import { afterAll, beforeAll, expect, it } from 'vitest';
import { openStorage } from '../../lib/storage/open-storage';
import { createS3Client } from '../../lib/storage/s3-client';
import { S3Storage } from '../../lib/storage/s3-storage';
import { startS3 } from '../support/s3.js';
import { filesIn, scratch } from '../support/scratch.js';
import { storageContract } from '../support/storage-contract.js';

let s3;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3.stop());

storageContract('a local folder', () => ({ storage: openStorage(), folder: scratch() }));

storageContract('S3', async () => ({
  storage: new S3Storage(createS3Client(), { copyRangeBytes: 5 << 20 }),
  folder: `${(await s3.bucket()).url}/root`,
}));

it('moves a file from a folder to S3 and back', async () => {
  const [storage, folder, bucket] = [openStorage(), scratch({ a: 'text' }), await s3.bucket()];
  const up = { from: `${folder}/a`, to: `${bucket.url}/b`, bytes: 4 };
  await storage.move(up);
  await storage.move({ ...up, resumed: true });
  expect(await bucket.text('b')).toBe('text');
  await storage.move({ from: `${bucket.url}/b`, to: `${folder}/c/d`, bytes: 4 });
  expect([filesIn(folder), await bucket.keys()]).toEqual([['c/d'], []]);
});

it('names a bucket that does not exist', async () => {
  await expect(openStorage().get('s3://no-such-bucket/a')).rejects.toThrow(/s3:\/\/no-such-bucket\/a.*bucket/);
});
