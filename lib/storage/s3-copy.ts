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
import { chunksIn, readWhole } from './write-file';

/** Copying a range takes none of our memory, so the limit is the client's 50 sockets. */
const RANGES_AT_ONCE = 48;
const UPLOADS_AT_ONCE = 4;

/** Metadata that records a copy's source. Size and ETag cannot tell a copy from an older file of the same name. */
export const ORIGIN_KEY = 'catena-origin';
export const originOf = (from: string): string => createHash('sha256').update(from).digest('hex').slice(0, 32);

const copySource = (path: string): string => path.slice('s3://'.length).split('/').map(encodeURIComponent).join('/');

export interface CopyContext {
  readonly client: S3Client;
  readonly storage: Pick<Storage, 'read'>;
  /** The most to copy in one request, roughly. */
  readonly rangeBytes: number;
}

/** Copies on the server: in one request up to `rangeBytes`, and past that in ranges. */
export async function copyObject(context: CopyContext, { from, to, bytes }: Move): Promise<void> {
  const Metadata = { [ORIGIN_KEY]: originOf(from) };
  if (bytes > context.rangeBytes) {
    // Only reads need a version, and a single piece this large is copied without being read.
    const whole = { object: { path: from, version: '', bytes }, range: { start: 0, end: bytes } };
    return joinObjects(context, to, [whole], Metadata);
  }
  const copy = { ...addressOf(to), CopySource: copySource(from), Metadata, MetadataDirective: 'REPLACE' as const };
  await context.client.send(new CopyObjectCommand(copy));
}

export async function joinObjects(
  { client, storage, rangeBytes }: CopyContext,
  path: string,
  pieces: readonly Piece[],
  Metadata?: Record<string, string>,
): Promise<void> {
  const target = addressOf(path);
  const { UploadId } = await client.send(new CreateMultipartUploadCommand({ ...target, Metadata }));
  const upload = { ...target, UploadId };
  const send = async ({ part, PartNumber }: { part: UploadPart; PartNumber: number }) => {
    if (!('range' in part)) {
      const Body = await readWhole(chunksIn(storage, part));
      return { PartNumber, ETag: (await client.send(new UploadPartCommand({ ...upload, PartNumber, Body }))).ETag };
    }
    const { object, range } = part;
    const source = { CopySource: copySource(object.path), CopySourceRange: `bytes=${range.start}-${range.end - 1}` };
    const copied = await client.send(new UploadPartCopyCommand({ ...upload, PartNumber, ...source }));
    return { PartNumber, ETag: copied.CopyPartResult?.ETag };
  };
  const started: Promise<unknown>[] = [];
  const start = (part: Parameters<typeof send>[0]) => {
    const request = send(part);
    started.push(request);
    return request;
  };
  try {
    const numbered = planParts(pieces, rangeBytes).map((part, index) => ({ part, PartNumber: index + 1 }));
    const sent = await pMap(
      numbered.filter(({ part }) => !('range' in part)),
      start,
      { concurrency: UPLOADS_AT_ONCE },
    );
    const copied = await pMap(
      numbered.filter(({ part }) => 'range' in part),
      start,
      { concurrency: RANGES_AT_ONCE },
    );
    const Parts = [...sent, ...copied].sort((a, b) => a.PartNumber - b.PartNumber);
    await client.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } }));
  } catch (error) {
    // A part that landed after the abort would be kept, and billed.
    await Promise.allSettled(started);
    await client.send(new AbortMultipartUploadCommand(upload)).catch(() => {});
    throw error;
  }
}
