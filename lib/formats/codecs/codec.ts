import { once } from 'node:events';
import { pipeline, type Transform } from 'node:stream';
import type { DataError } from '../../columns/errors';
import { SIGNATURE_BYTES } from '../file-kind';
import type { ByteRange, Source } from '../source';

/** Turns the bytes of one part into those to store. A returned chunk is valid until the next is pulled. */
export interface Encoder {
  /** The chunk is cut anywhere, and valid until the result has been consumed. */
  push(chunk: Uint8Array): AsyncIterable<Uint8Array>;
  end(): AsyncIterable<Uint8Array>;
}

/** Bytes to bytes: what lies between a format and its stored file. */
export interface Codec {
  readonly name: string;
  /** What it adds to a file's name, in lower case. */
  readonly ending: string;
  readonly mediaType?: string;
  /** A range of the content can be read alone, so shards can share a file. */
  readonly seekable: boolean;
  /** Encoded pieces, joined, are a valid file, so several workers can write one part. */
  readonly concatenable: boolean;
  readonly compressed: boolean;
  /** Is given a range only if it is `seekable`. Throws a `DataError` for bytes that it cannot decode. */
  decode(stored: Source, range?: ByteRange): AsyncIterable<Uint8Array>;
  /** None if the bytes are stored as they are. */
  readonly encoder?: () => Encoder;
}

/** The content of a stored file, which is all that a format sees. */
export const decoded = (stored: Source, codec: Codec): Source => ({
  ...stored,
  seekable: codec.seekable,
  chunks: (range) => codec.decode(stored, range),
});

/** Decodes with one of zlib's streams. `explain` gets that stream's error, and the file's first bytes. */
export async function* decodeThrough(
  stored: Source,
  decoder: Transform,
  explain: (error: Error, start: Buffer) => DataError,
): AsyncGenerator<Uint8Array> {
  if (stored.size === 0) return;
  let start: Buffer | undefined;
  async function* copies() {
    for await (const chunk of stored.chunks()) {
      start ??= Buffer.from(chunk.subarray(0, SIGNATURE_BYTES));
      yield Buffer.from(chunk);
    }
  }
  try {
    // An error on either side reaches the iteration.
    yield* pipeline(copies, decoder, () => {});
  } catch (error) {
    // Only the decoder's errors have a number; those of storage pass as they are.
    throw start && 'errno' in (error as Error) ? explain(error as Error, start) : error;
  }
}

export function encodeThrough(encoder: Transform): Encoder {
  const encoded: Buffer[] = [];
  encoder.on('data', (chunk: Buffer) => encoded.push(chunk));
  return {
    async *push(chunk) {
      await new Promise((resolve) => encoder.write(chunk, resolve));
      yield* encoded.splice(0);
    },
    async *end() {
      await once(encoder.end(), 'end');
      yield* encoded.splice(0);
    },
  };
}
