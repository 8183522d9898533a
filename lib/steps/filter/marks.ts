// Tests of a whole column at once. Each gives marks: a byte for each row, in scratch memory, 1 where the test holds.
import type { ColumnType } from '../../columns/column';
import { type Value, Vector } from '../../columns/vector';
import type { Address, Heap } from '../../kernels/heap';
import { encodeKeys } from '../../values/keys';

export type Marks = Address;
type MarkKernel = (vector: Vector, keys: Address, constants: Address, marks: Marks) => void;

// The outcomes that the `markCompared` kernel knows.
export const LESS = 1;
export const EQUAL = 2;
export const GREATER = 4;
export const NULL = 8;

/** Strings and booleans already sort by their bytes. */
const keysOf = (vector: Vector, type: ColumnType): Vector =>
  type === 'string' || type === 'boolean' ? vector : encodeKeys([{ vector, type }]);

/** The constants' keys in ascending order, after a table of their offsets. */
function packKeys(heap: Heap, constants: readonly Value[], type: ColumnType): Buffer {
  const values = Vector.build(heap, constants.length, (row) => constants[row] as Value);
  const vector = keysOf(values, type);
  const keys = constants
    .map((_, row) => heap.bytes.subarray(vector.start(row), vector.start(row) + vector.length(row)))
    .sort(Buffer.compare);
  const offsets = new Uint32Array(keys.length + 1);
  let end = offsets.byteLength;
  offsets[0] = end;
  for (const [index, key] of keys.entries()) {
    end += key.length;
    offsets[index + 1] = end;
  }
  return Buffer.concat([Buffer.from(offsets.buffer), ...keys]);
}

/** Copies the packed constants into scratch for each batch, so that the step holds no heap memory. */
function withConstants(constants: readonly Value[], type: ColumnType, mark: MarkKernel): (vector: Vector) => Marks {
  let packed: Buffer | undefined;
  return (vector) => {
    const { heap } = vector;
    packed ??= packKeys(heap, constants, type);
    const [table, marks] = [heap.scratch(packed.length), heap.scratch(vector.rows)];
    heap.bytes.set(packed, table);
    mark(vector, keysOf(vector, type).cells, table, marks);
    return marks;
  };
}

export const compareWith = (constant: Value, type: ColumnType, outcomes: number) =>
  withConstants([constant], type, ({ heap, cells, rows }, keys, table, marks) =>
    heap.kernels.markCompared(keys, cells, rows, table, outcomes, marks),
  );

export const findAmong = (constants: readonly Value[], type: ColumnType) =>
  withConstants(constants, type, ({ heap, rows }, keys, table, marks) =>
    heap.kernels.markListed(keys, rows, table, constants.length, marks),
  );

export function searchFor(pattern: RegExp, text: Vector): Marks {
  const { heap, rows } = text;
  const marks = heap.scratch(rows);
  for (let row = 0; row < rows; row++)
    heap.bytes[marks + row] = Number(!text.isNull(row) && pattern.test(text.text(row)));
  return marks;
}

export function combine(heap: Heap, rows: number, parts: readonly Marks[], mode: 'all' | 'any'): Marks {
  const out = heap.scratch(rows);
  return parts.reduce((soFar, next) => {
    heap.kernels.combineMarks(soFar, next, rows, mode === 'any', out);
    return out;
  });
}

export function invert(heap: Heap, rows: number, marks: Marks): Marks {
  const out = heap.scratch(rows);
  heap.kernels.invertMarks(marks, rows, out);
  return out;
}
