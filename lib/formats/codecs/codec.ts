import type { ByteRange, Source } from '../source';

/** Turns the bytes of one part into those to store. A returned chunk is valid until the next is pulled. */
export interface Encoder {
  /** The chunk is cut anywhere, and valid until the result has been consumed. */
  push(chunk: Uint8Array): AsyncIterable<Uint8Array>;
  end(): AsyncIterable<Uint8Array>;
}

/** Bytes to bytes: what lies between a format and its stored file. */
export interface Codec {
  /** For messages. */
  readonly name: string;
  /** What it adds to a file's name, in lower case. */
  readonly ending: string;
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
