// Reading a text file from the middle. An offset counts bytes of the text, as UTF-8.
import type { Heap } from '../../kernels/heap';
import { isUtf8Name } from '../../values/text/charset';
import type { ReadOptions } from '../input-format';
import type { Source } from '../source';
import type { BodyStart } from './head';
import type { LineEnds } from './lines';
import type { ParsedRecord, RecordParser } from './record-parser';

const SAMPLE_BYTES = 64 << 10;
const LINES_TRIED = 256;
const RECORDS_TRIED = 8;
/** Covers the last record and the window's reading ahead, so that one request nearly always serves a span. */
const OVERRUN_BYTES = 512 << 10;

/** Whether the stored bytes are the text itself, so that a range of one is a range of the other. */
export const isRangeable = ({ seekable }: Pick<Source, 'seekable'>, encoding: string): boolean =>
  seekable && isUtf8Name(encoding);

export function splitText(source: Source, body: BodyStart, options: ReadOptions, bytes: number): number[] {
  if (!isRangeable(source, options.encoding)) return [];
  const length = source.size - body.offset;
  const spans = Math.max(1, Math.ceil(length / bytes));
  return Array.from({ length: spans - 1 }, (_, index) => body.offset + Math.floor((length / spans) * (index + 1)));
}

/** The bytes from `from` on, for a reader that will stop soon after `to`. */
export async function* spanChunks(source: Source, from: number, to: number): AsyncGenerator<Uint8Array> {
  for (let start = from; start < source.size; ) {
    const end = Math.min(source.size, Math.max(start, to) + OVERRUN_BYTES);
    yield* source.chunks({ start, end });
    start = end;
  }
}

/**
 * Where the first record at or after `offset` probably starts: the first line from which some records parse well.
 * A line break may be inside quotes, and only reading from the top can tell.
 */
export async function guessStart(
  source: Source,
  offset: number,
  heap: Heap,
  parser: RecordParser,
  { cr, lf }: LineEnds,
  fits: (record: ParsedRecord) => boolean,
): Promise<number> {
  const range = { start: offset - 1, end: Math.min(source.size, offset + SAMPLE_BYTES) };
  const block = heap.reserve(range.end - range.start);
  const sample = { end: block.address, atEnd: range.end === source.size };
  for await (const chunk of source.chunks(range)) {
    heap.bytes.set(chunk, sample.end);
    sample.end += chunk.length;
  }
  const parsesWell = (start: number) => {
    for (let at = start, tried = 0; tried < RECORDS_TRIED && at < sample.end; tried++) {
      const record = parser.parse(sample, at);
      if (typeof record === 'string') return record === 'incomplete' && tried > 0;
      if (!fits(record)) return false;
      at = record.next;
    }
    return true;
  };
  const { bytes } = heap;
  const lines: number[] = [];
  for (let at = block.address + 1; at < sample.end && lines.length < LINES_TRIED; at++) {
    if (bytes[at - 1] === lf || (bytes[at - 1] === cr && bytes[at] !== lf)) lines.push(at);
  }
  const start = lines.find(parsesWell) ?? lines[0] ?? sample.end;
  heap.release(block);
  return range.start + start - block.address;
}
