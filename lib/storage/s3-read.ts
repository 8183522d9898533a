// Downloads an object, and resumes if the body is cut or stalls. The SDK does neither.
import { on } from 'node:events';
import type { Readable } from 'node:stream';
import { GetObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { retry } from './retry';
import { addressOf, etagIn, explain, isExplained, isMissingKey, statusOf } from './s3-requests';
import { ObjectGoneError, type PinnedObject, type ReadOptions } from './storage';

/** How many times in a row a body may fail without bringing a byte. */
const MAX_TRIES = 5;
/** How many chunks, of up to 64 KiB, to download while the reader is busy. */
const READ_AHEAD = 64;

export async function* readObject(
  client: S3Client,
  object: PinnedObject,
  { range, signal }: ReadOptions,
  stallMs: number,
): AsyncGenerator<Uint8Array> {
  // Node warns of a leak once ten reads listen to one signal.
  signal &&= AbortSignal.any([signal]);
  let position = range?.start ?? 0;
  const end = Math.min(range?.end ?? object.bytes, object.bytes);
  let chunks: AsyncGenerator<Buffer> | undefined;
  const nextChunk = async (): Promise<Buffer> => {
    try {
      chunks ??= chunksOf(await openBody(client, object, position, end, signal), stallMs, signal);
      const { done, value } = await chunks.next();
      if (done) throw new Error('the body ended early');
      return value;
    } catch (error) {
      chunks = undefined;
      throw error;
    }
  };
  // An explained error comes from the request, which the SDK has already retried.
  const when = (error: unknown, tries: number) => tries < MAX_TRIES && !isExplained(error);
  try {
    while (position < end) {
      const chunk = await retry(nextChunk, { when, firstPauseMs: 100, signal }).catch((error) => {
        signal?.throwIfAborted();
        throw explain('read', object.path, error);
      });
      position += chunk.length;
      yield chunk;
    }
    // Reading the body to its end lets the connection be used again.
    await chunks?.next().catch(() => {});
  } finally {
    await chunks?.return(undefined);
  }
}

async function openBody(client: S3Client, object: PinnedObject, start: number, end: number, signal?: AbortSignal) {
  const command = new GetObjectCommand({
    ...addressOf(object.path),
    VersionId: object.versionId,
    IfMatch: etagIn(object.version),
    Range: end - start < object.bytes ? `bytes=${start}-${end - 1}` : undefined,
  });
  try {
    const { Body, ContentLength = end - start } = await client.send(command, { abortSignal: signal });
    const body = Body as Readable;
    if (ContentLength === end - start) return body;
    body.destroy();
    throw new Error(`the server sent ${ContentLength} bytes where ${end - start} were asked for`);
  } catch (error) {
    const gone = isMissingKey(error) || [412, 416].includes(statusOf(error) ?? 0);
    throw gone ? new ObjectGoneError(object.path) : explain('read', object.path, error);
  }
}

/** Only time spent waiting for the network counts as a stall, so a slow reader never causes one. */
async function* chunksOf(body: Readable, stallMs: number, signal?: AbortSignal): AsyncGenerator<Buffer> {
  if (body.destroyed) return;
  let waiting = true;
  const stall = setTimeout(() => waiting && body.destroy(new Error(`no data came for ${stallMs / 1000} s`)), stallMs);
  try {
    // Iterating the stream itself would copy its buffered chunks into one.
    for await (const [chunk] of on(body, 'data', { close: ['end', 'close'], highWaterMark: READ_AHEAD, signal })) {
      waiting = false;
      yield chunk;
      waiting = true;
      stall.refresh();
    }
  } finally {
    clearTimeout(stall);
    body.destroy();
  }
}
