// A file's stored bytes as UTF-8 text, the one form that the readers work on.
import { DataError } from '../../columns/errors';
import { Charset } from '../../values/text/charset';
import { otherKind, SIGNATURE_BYTES } from '../file-kind';
import type { Source } from '../input-format';

type Chunks = AsyncIterable<Uint8Array>;

const UNPACKED_CHUNK = 256 << 10;

/** Never part of UTF-8. It stands for bytes that the charset lacks, so that one check reports them with their line. */
const INVALID = Buffer.of(0xff);

export const BYTE_ORDER_MARK = Buffer.from('\ufeff');

export const isPacked = (path: string): boolean => /\.gz$/i.test(path);

export function utf8Chunks(source: Source, encoding: string): Chunks {
  const stored = isPacked(source.path) && source.size > 0 ? gunzip(source) : source.chunks();
  const text = refuseOtherKinds(stored, source.path);
  const charset = Charset.named(encoding);
  return charset ? transcode(text, charset, source.path) : text;
}

async function* gunzip(source: Source): Chunks {
  const [{ createGunzip }, { pipeline }] = await Promise.all([import('node:zlib'), import('node:stream')]);
  let start: Buffer | undefined;
  async function* copies() {
    for await (const chunk of source.chunks()) {
      start ??= Buffer.from(chunk.subarray(0, SIGNATURE_BYTES));
      yield Buffer.from(chunk);
    }
  }
  try {
    // An error on either side reaches the iteration.
    yield* pipeline(copies, createGunzip({ chunkSize: UNPACKED_CHUNK }), () => {});
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith('Z_') || !start) throw error;
    const reason = start[0] === 0x1f ? `the gzip data is cut short or damaged (${message})` : otherKind(start);
    throw new DataError(reason ?? 'the name ends in .gz, but this is not a gzip file; rename it', {
      path: source.path,
    });
  }
}

async function* refuseOtherKinds(chunks: Chunks, path: string): Chunks {
  let start = Buffer.alloc(0);
  for await (const chunk of chunks) {
    if (start.length < SIGNATURE_BYTES) {
      start = Buffer.concat([start, chunk.subarray(0, SIGNATURE_BYTES)]);
      const kind = otherKind(start);
      if (kind) throw new DataError(kind, { path });
    }
    yield chunk;
  }
}

async function* transcode(chunks: Chunks, charset: Charset, path: string): Chunks {
  // The decoder leaves U+FFFD for a byte that it does not know, and passes half a surrogate pair through.
  const invalid = charset.holds('\ufffd') && /^u/i.test(charset.name) ? /\p{Cs}/u : /[\ufffd\p{Cs}]/u;
  const toUtf8 = (text: string) => {
    const at = text.search(invalid);
    return at < 0 ? Buffer.from(text) : Buffer.concat([Buffer.from(text.slice(0, at)), INVALID]);
  };
  const decoder = charset.decoder();
  let halfPair = '';
  let start = Buffer.alloc(0);
  let bytes = 0;
  for await (const chunk of chunks) {
    start = Buffer.concat([start, chunk], Math.min(BYTE_ORDER_MARK.length, bytes + chunk.length));
    if (start.equals(BYTE_ORDER_MARK)) {
      const reason = `the file starts with the byte order mark of UTF-8, but encoding is ${charset.name}; remove that`;
      throw new DataError(reason, { path, line: 1 });
    }
    bytes += chunk.length;
    const text = halfPair + decoder.write(Buffer.from(chunk));
    halfPair = text.slice(-1).match(/[\ud800-\udbff]/)?.[0] ?? '';
    yield toUtf8(text.slice(0, text.length - halfPair.length));
  }
  yield toUtf8(halfPair + (decoder.end() ?? ''));
  // The decoders of UTF-16 and UTF-32 drop a last character that is cut short.
  if (bytes % charset.encode(' ').length !== 0) yield INVALID;
}
