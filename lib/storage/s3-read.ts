// The SDK neither retries a body that is cut nor notices one that stalls, so both are resumed here.
import { on } from 'node:events';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { GetObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { addressOf, etagIn, explain, isMissingKey, statusOf } from './s3-requests';
import { noteSpent } from './spent-chunks';
import { ObjectGoneError, type PinnedObject, type ReadOptions } from './storage';

/** Resumptions in a row that bring no byte. */
const FRUITLESS_TRIES = 4;
/** Chunks, of up to 64 KiB, that keep arriving while the reader waits on something else. */
const READ_AHEAD = 64;

export async function* readObject(
  client: S3Client,
  object: PinnedObject,
  { range, signal }: ReadOptions,
  stallMs: number,
): AsyncGenerator<Uint8Array> {
  let position = range?.start ?? 0;
  const end = Math.min(range?.end ?? object.bytes, object.bytes);
  for (let fruitless = 0; position < end; fruitless++) {
    const body = await openBody(client, object, position, end, signal);
    try {
      for await (const chunk of chunksOf(body, stallMs, signal)) {
        position += chunk.length;
        fruitless = 0;
        yield chunk;
        noteSpent(chunk.length);
      }
      if (position < end) throw new Error('the body ended early');
    } catch (error) {
      signal?.throwIfAborted();
      if (fruitless >= FRUITLESS_TRIES) throw explain('read', object.path, error);
      await sleep(Math.random() * 100 * 2 ** fruitless);
    } finally {
      body.destroy();
    }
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
    signal?.throwIfAborted();
    const gone = isMissingKey(error) || [412, 416].includes(statusOf(error) ?? 0);
    throw gone ? new ObjectGoneError(object.path) : explain('read', object.path, error);
  }
}

/** The clock runs only while the reader waits, so backpressure is never taken for a stall. */
async function* chunksOf(body: Readable, stallMs: number, signal?: AbortSignal): AsyncGenerator<Buffer> {
  if (body.destroyed) return;
  // Iterating the stream itself would copy its buffered chunks into one.
  const chunks = on(body, 'data', { close: ['end', 'close'], highWaterMark: READ_AHEAD, signal });
  let waiting = true;
  const stall = setTimeout(() => waiting && body.destroy(new Error(`no data came for ${stallMs / 1000} s`)), stallMs);
  try {
    for await (const [chunk] of chunks) {
      waiting = false;
      yield chunk;
      waiting = true;
      stall.refresh();
    }
  } finally {
    clearTimeout(stall);
  }
}
