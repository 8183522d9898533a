// Stored values to vectors.
import { isUtf8 } from 'node:buffer';
import type { Column } from '../../columns/column';
import { quote } from '../../columns/errors';
import { BadValue } from '../../columns/row-errors';
import { type Value, Vector } from '../../columns/vector';
import type { Heap } from '../../kernels/heap';
import type { ByteArrays, Stored } from './encodings';
import { NULL_POSITION } from './page';
import type { PageCursor } from './page-cursor';

/** Up to this length, a loop copies faster than a view and a call. */
const SHORT_BYTES = 48;

export interface ValueDecoder {
  readonly column: Omit<Column, 'name'>;
  /** Throws `BadValue`. Unset for bytes that are text as they are. */
  readonly decode?: (stored: Stored) => Value;
}

type Refuse = (row: number, error: BadValue) => void;

/** Takes the cursor's next values. One that is refused is null. */
export function takeVector(
  heap: Heap,
  cursor: PageCursor,
  rows: number,
  { decode }: ValueDecoder,
  refuse: Refuse,
): Vector {
  const { values } = cursor.page;
  const positions = cursor.page.positions.subarray(cursor.next, cursor.next + rows);
  cursor.next += rows;
  if (!decode) return copyTexts(heap, values as ByteArrays, positions, refuse);
  return Vector.build(heap, rows, (row) => {
    const position = positions[row] as number;
    try {
      return position === NULL_POSITION ? null : decode(values.at(position) as Stored);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      refuse(row, error);
      return null;
    }
  });
}

function copyTexts(heap: Heap, texts: ByteArrays, positions: Int32Array, refuse: Refuse): Vector {
  const rows = positions.length;
  // With a byte between the values, one check of UTF-8 serves them all.
  let size = rows;
  for (const position of positions) if (position !== NULL_POSITION) size += texts.end(position) - texts.start(position);
  const [vector, first] = [Vector.allocate(heap, rows), heap.scratch(size)];
  const [source, target] = [texts.bytes, heap.bytes];
  for (let row = 0, to = first; row < rows; row++) {
    const position = positions[row] as number;
    const start = texts.start(Math.max(position, 0));
    const length = position === NULL_POSITION ? 0 : texts.end(position) - start;
    if (length > SHORT_BYTES) target.set(texts.at(position), to);
    else for (let at = 0; at < length; at++) target[to + at] = source[start + at] as number;
    vector.point(row, to, length);
    to += length;
    target[to++] = 0;
  }
  if (isUtf8(target.subarray(first, first + size))) return vector;
  for (let row = 0; row < rows; row++) {
    const bytes = target.subarray(vector.start(row), vector.start(row) + vector.length(row));
    if (isUtf8(bytes)) continue;
    const hint = 'store it as text, or leave the column out with fields and unknownColumns: drop';
    refuse(row, new BadValue('invalid-encoding', `the bytes ${quote(bytes.toString('hex'))} are not UTF-8 text`, hint));
    vector.set(row, null);
  }
  return vector;
}
