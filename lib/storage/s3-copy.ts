import { createHash } from 'node:crypto';
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CopyObjectCommand,
  CreateMultipartUploadCommand,
  type S3Client,
  UploadPartCommand,
  UploadPartCopyCommand,
} from '@aws-sdk/client-s3';
import pMap from 'p-map';
import { planParts, type UploadPart } from './s3-parts';
import { addressOf } from './s3-requests';
import type { Move, Piece, Storage } from './storage';
import { readWhole } from './write-file';

/** A copy holds no memory here, and the client has 50 sockets. */
const RANGES_AT_ONCE = 48;
const UPLOADS_AT_ONCE = 4;

/** A copy is marked with its source, since neither size nor ETag tells it from an older file of that name. */
export const ORIGIN_KEY = 'catena-origin';
export const originOf = (from: string): string => createHash('sha256').update(from).digest('hex').slice(0, 32);

const copySource = (path: string): string => path.slice('s3://'.length).split('/').map(encodeURIComponent).join('/');

export interface Copying {
  readonly client: S3Client;
  readonly storage: Pick<Storage, 'read'>;
  /** The most to copy in one request, roughly. */
  readonly rangeBytes: number;
}

/** Copies on the server: in one request up to `rangeBytes`, and past that in ranges. */
export async function copyObject(copying: Copying, { from, to, bytes }: Move): Promise<void> {
  const Metadata = { [ORIGIN_KEY]: originOf(from) };
  if (bytes > copying.rangeBytes) {
    // A lone piece of this size is copied whole and never read, so it needs no version.
    const whole = { object: { path: from, version: '', bytes }, range: { start: 0, end: bytes } };
    return joinObjects(copying, to, [whole], Metadata);
  }
  const copy = { ...addressOf(to), CopySource: copySource(from), Metadata, MetadataDirective: 'REPLACE' as const };
  await copying.client.send(new CopyObjectCommand(copy));
}

export async function joinObjects(
  { client, storage, rangeBytes }: Copying,
  path: string,
  pieces: readonly Piece[],
  Metadata?: Record<string, string>,
): Promise<void> {
  const target = addressOf(path);
  const { UploadId } = await client.send(new CreateMultipartUploadCommand({ ...target, Metadata }));
  const upload = { ...target, UploadId };
  const send = async ({ part, PartNumber }: { part: UploadPart; PartNumber: number }) => {
    if (!('range' in part)) {
      const Body = await readWhole(storage, part);
      return { PartNumber, ETag: (await client.send(new UploadPartCommand({ ...upload, PartNumber, Body }))).ETag };
    }
    const { object, range } = part;
    const source = { CopySource: copySource(object.path), CopySourceRange: `bytes=${range.start}-${range.end - 1}` };
    const copied = await client.send(new UploadPartCopyCommand({ ...upload, PartNumber, ...source }));
    return { PartNumber, ETag: copied.CopyPartResult?.ETag };
  };
  try {
    const numbered = planParts(pieces, rangeBytes).map((part, index) => ({ part, PartNumber: index + 1 }));
    const sent = await pMap(
      numbered.filter(({ part }) => !('range' in part)),
      send,
      { concurrency: UPLOADS_AT_ONCE },
    );
    const copied = await pMap(
      numbered.filter(({ part }) => 'range' in part),
      send,
      { concurrency: RANGES_AT_ONCE },
    );
    const Parts = [...sent, ...copied].sort((a, b) => a.PartNumber - b.PartNumber);
    await client.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } }));
  } catch (error) {
    await client.send(new AbortMultipartUploadCommand(upload)).catch(() => {});
    throw error;
  }
}
