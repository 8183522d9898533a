import { createHash } from 'node:crypto';
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CopyObjectCommand,
  CreateMultipartUploadCommand,
  type S3Client,
  UploadPartCopyCommand,
} from '@aws-sdk/client-s3';
import pMap from 'p-map';
import { addressOf, MAX_PARTS } from './s3-requests';
import type { Move } from './storage';

const RANGES_AT_ONCE = 16;

/** A copy is marked with its source, since neither size nor ETag tells it from an older file of that name. */
export const ORIGIN_KEY = 'catena-origin';
export const originOf = (from: string): string => createHash('sha256').update(from).digest('hex').slice(0, 32);

/** Copies on the server: in one request up to `rangeBytes`, and past that in ranges of about that size. */
export async function copyObject(client: S3Client, { from, to, bytes }: Move, rangeBytes: number): Promise<void> {
  const source = addressOf(from);
  const CopySource = `${source.Bucket}/${source.Key}`.split('/').map(encodeURIComponent).join('/');
  const target = addressOf(to);
  const Metadata = { [ORIGIN_KEY]: originOf(from) };
  if (bytes <= rangeBytes) {
    await client.send(new CopyObjectCommand({ ...target, CopySource, Metadata, MetadataDirective: 'REPLACE' }));
    return;
  }

  const { UploadId } = await client.send(new CreateMultipartUploadCommand({ ...target, Metadata }));
  const upload = { ...target, UploadId };
  const step = Math.max(rangeBytes, Math.ceil(bytes / MAX_PARTS));
  const copyRange = async (PartNumber: number) => {
    const CopySourceRange = `bytes=${(PartNumber - 1) * step}-${Math.min(PartNumber * step, bytes) - 1}`;
    const copied = await client.send(new UploadPartCopyCommand({ ...upload, PartNumber, CopySource, CopySourceRange }));
    return { PartNumber, ETag: copied.CopyPartResult?.ETag };
  };
  try {
    const numbers = Array.from({ length: Math.ceil(bytes / step) }, (_, index) => index + 1);
    const Parts = await pMap(numbers, copyRange, { concurrency: RANGES_AT_ONCE });
    await client.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } }));
  } catch (error) {
    await client.send(new AbortMultipartUploadCommand(upload)).catch(() => {});
    throw error;
  }
}
