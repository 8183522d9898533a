// A file's bytes as UTF-8 text, the one form that the readers work on.
import { DataError } from '../../columns/errors';
import { Charset } from '../../values/text/charset';
import { otherKind, SIGNATURE_BYTES } from '../file-kind';
import type { Source } from '../source';

type Chunks = AsyncIterable<Uint8Array>;

/** Never part of UTF-8. It replaces bytes that the charset lacks, so the UTF-8 check reports their line. */
const INVALID = Buffer.of(0xff);

export const BYTE_ORDER_MARK = Buffer.from('\ufeff');

export function utf8Chunks(source: Source, encoding: string): Chunks {
  const text = refuseOtherKinds(source.chunks(), source.path);
  const charset = Charset.named(encoding);
  return charset ? transcode(text, charset, source.path) : text;
}

async function* refuseOtherKinds(chunks: Chunks, path: string): Chunks {
  let start = Buffer.alloc(0);
  for await (const chunk of chunks) {
    if (start.length < SIGNATURE_BYTES) {
      start = Buffer.concat([start, chunk.subarray(0, SIGNATURE_BYTES)]);
      const kind = otherKind(start);
      if (kind) throw new DataError('wrong-format', kind, { path });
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
      throw new DataError('invalid-encoding', reason, { path, line: 1 });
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
