// Stored values to vectors.
import { isUtf8 } from 'node:buffer';
import { quote } from '../../columns/errors';
import { BadValue } from '../../columns/faults';
import { Vector } from '../../columns/vector';
import type { Heap } from '../../kernels/heap';
import type { PageCursor, Stored } from './pages';
import type { Reading } from './read-types';

type Refuse = (row: number, reason: string) => void;

/** Takes the cursor's next values. One that is refused is null. */
export function takeVector(heap: Heap, cursor: PageCursor, rows: number, reading: Reading, refuse: Refuse): Vector {
  const { values, next } = cursor;
  cursor.next += rows;
  const storedAt = (row: number) => {
    const stored = values[next + row];
    if (stored === undefined) throw new Error('a value is missing from its page');
    return stored;
  };
  const { decode } = reading;
  if (!decode) return textVector(heap, rows, storedAt, refuse);
  return Vector.build(heap, rows, (row) => {
    const stored = storedAt(row);
    try {
      return stored === null ? null : decode(stored);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      refuse(row, error.message);
      return null;
    }
  });
}

function textVector(heap: Heap, rows: number, storedAt: (row: number) => Stored | null, refuse: Refuse): Vector {
  const bytesAt = storedAt as (row: number) => Uint8Array | null;
  let size = rows;
  for (let row = 0; row < rows; row++) size += bytesAt(row)?.length ?? 0;
  const vector = Vector.allocate(heap, rows);
  const text = heap.scratch(size);
  const { bytes } = heap;
  for (let row = 0, to = text; row < rows; row++) {
    const value = bytesAt(row);
    if (value) bytes.set(value, to);
    vector.point(row, to, value?.length ?? 0);
    to += value?.length ?? 0;
    // With a byte between the values, one check serves them all.
    bytes[to++] = 0;
  }
  if (isUtf8(bytes.subarray(text, text + size))) return vector;
  for (let row = 0; row < rows; row++) {
    const value = bytesAt(row);
    if (!value || isUtf8(value)) continue;
    const mend = 'store it as text, or leave the column out with fields and unknownColumns: drop';
    refuse(row, `the bytes ${quote(Buffer.from(value).toString('hex'))} are not UTF-8 text; ${mend}`);
    vector.set(row, null);
  }
  return vector;
}
