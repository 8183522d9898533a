// Stored values to vectors.
import type { Column } from '../../columns/column';
import { quote } from '../../columns/errors';
import { BadValue } from '../../columns/row-errors';
import { type Value, Vector } from '../../columns/vector';
import type { Heap } from '../../kernels/heap';
import type { PageCursor, Stored } from './pages';
import type { Texts } from './texts';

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
  const { values, next, texts } = cursor;
  cursor.next += rows;
  const vector = Vector.allocate(heap, rows);
  for (let row = 0; row < rows; row++) {
    const stored = values[next + row];
    if (stored === undefined) throw new Error('a value is missing from its page');
    try {
      if (stored === null) vector.set(row, null);
      else if (decode) vector.set(row, decode(stored));
      else pointAtText(vector, row, texts as Texts, stored as number);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      refuse(row, error);
      vector.set(row, null);
    }
  }
  return vector;
}

function pointAtText(vector: Vector, row: number, texts: Texts, index: number): void {
  const start = texts.start(index);
  const length = texts.length(index);
  vector.point(row, start, length);
  if (texts.invalid.size === 0 || !texts.invalid.has(index)) return;
  const bytes = quote(vector.heap.bytes.toString('hex', start, start + length));
  const hint = 'store it as text, or leave the column out with fields and unknownColumns: drop';
  throw new BadValue('invalid-encoding', `the bytes ${bytes} are not UTF-8 text; ${hint}`);
}
