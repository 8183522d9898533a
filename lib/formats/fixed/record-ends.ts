// Records of a fixed length, with no line ends, made to look like lines for the readers of text.
import { DataError } from '../../columns/errors';
import { Charset } from '../../values/text/charset';
import type { ReadOptions } from '../input-format';
import type { ByteRange, Source } from '../source';
import { LONGEST_MARK, markAt } from '../text/decode';
import { RECORD_END } from '../text/lines';

/** A byte order mark, which is no part of the first record. */
export interface FileMark {
  readonly encoding: string;
  readonly length: number;
}

export async function findMark(source: Source): Promise<FileMark | undefined> {
  let start = Buffer.alloc(0);
  for await (const chunk of source.chunks()) {
    start = Buffer.concat([start, chunk.subarray(0, LONGEST_MARK)]);
    if (start.length >= LONGEST_MARK) break;
  }
  const mark = markAt(start);
  return mark && { encoding: mark.encoding, length: mark.bytes.length };
}

/** With `recordLength`, the file with a `RECORD_END` after each whole record. Sizes and ranges count those too. */
export function withRecordEnds(source: Source, { recordLength, encoding }: ReadOptions, mark?: FileMark): Source {
  if (!recordLength) return source;
  const charset = Charset.named(encoding) && Charset.named(mark?.encoding ?? encoding);
  const ending = charset?.encode(RECORD_END) ?? Buffer.from(RECORD_END);
  const [length, step, top] = [recordLength, recordLength + ending.length, mark?.length ?? 0];

  async function* chunks(range?: ByteRange): AsyncGenerator<Uint8Array> {
    const { start = 0, end = Number.POSITIVE_INFINITY } = range ?? {};
    const passed = Math.floor(Math.max(0, start - top) / step);
    const storedEnd = Math.min(source.size, top + Math.ceil((end - top) / step) * length);
    let [stored, position, left] =
      passed > 0 ? [top + passed * length, top + passed * step, length] : [0, 0, top + length];
    if (range && stored >= storedEnd) return;
    for await (const chunk of source.chunks(range && { start: stored, end: storedEnd })) {
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      refuseEnding(bytes, stored, ending, source.path);
      const text = Buffer.allocUnsafe(bytes.length + Math.ceil(bytes.length / length) * ending.length);
      let filled = 0;
      for (let at = 0; at < bytes.length; ) {
        const copied = bytes.copy(text, filled, at, at + left);
        [at, filled, left] = [at + copied, filled + copied, left - copied];
        if (left > 0) break;
        filled += ending.copy(text, filled);
        left = length;
      }
      yield text.subarray(Math.max(0, start - position), Math.max(0, Math.min(filled, end - position)));
      stored += bytes.length;
      position += filled;
    }
  }
  return { ...source, size: source.size + Math.floor(Math.max(0, source.size - top) / length) * ending.length, chunks };
}

/** One in the data would cut its record in two. */
function refuseEnding(bytes: Buffer, offset: number, ending: Buffer, path: string): void {
  for (let at = bytes.indexOf(ending); at >= 0; at = bytes.indexOf(ending, at + 1)) {
    if ((offset + at) % ending.length !== 0) continue;
    const reason = 'a record holds the control character U+001E; recordLength reads text, not packed or binary fields';
    throw new DataError('wrong-format', reason, { path });
  }
}
