// Tests of a whole column at once. Each gives marks: a byte for each row, in scratch memory, 1 where the test holds.
import type { ColumnType } from '../../columns/column';
import { type Value, Vector } from '../../columns/vector';
import type { Address, Heap } from '../../kernels/heap';
import { encodeKeys } from '../../values/keys';

export type Marks = Address;

// The outcomes that the `markCompared` kernel knows.
export const LESS = 1;
export const EQUAL = 2;
export const GREATER = 4;
export const NULL = 8;

/** Text is in order as it is. */
const keysOf = (vector: Vector, type: ColumnType): Vector =>
  type === 'string' || type === 'boolean' ? vector : encodeKeys([{ vector, type }]);

/** The constants' keys in ascending order, behind a table of where each starts and the last ends. */
function packKeys(heap: Heap, constants: readonly Value[], type: ColumnType): Buffer {
  const vector = keysOf(
    Vector.build(heap, constants.length, (row) => constants[row] as Value),
    type,
  );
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

/** Copies the packed constants into scratch for each batch, so that the step holds no memory of the heap's. */
function constantTable(constants: readonly Value[], type: ColumnType): (heap: Heap) => Address {
  let packed: Buffer | undefined;
  return (heap) => {
    packed ??= packKeys(heap, constants, type);
    const address = heap.scratch(packed.length);
    heap.bytes.set(packed, address);
    return address;
  };
}

export function compareWith(constant: Value, type: ColumnType, outcomes: number): (vector: Vector) => Marks {
  const table = constantTable([constant], type);
  return (vector) => {
    const { heap, rows } = vector;
    const marks = heap.scratch(rows);
    heap.kernels.markCompared(keysOf(vector, type).cells, vector.cells, rows, table(heap), outcomes, marks);
    return marks;
  };
}

export function findAmong(constants: readonly Value[], type: ColumnType): (vector: Vector) => Marks {
  const table = constantTable(constants, type);
  return (vector) => {
    const { heap, rows } = vector;
    const marks = heap.scratch(rows);
    heap.kernels.markListed(keysOf(vector, type).cells, rows, table(heap), constants.length, marks);
    return marks;
  };
}

export function searchFor(pattern: RegExp, text: Vector): Marks {
  const { heap, rows } = text;
  const marks = heap.scratch(rows);
  for (let row = 0; row < rows; row++)
    heap.bytes[marks + row] = Number(!text.isNull(row) && pattern.test(text.text(row)));
  return marks;
}

export function combine(heap: Heap, rows: number, parts: readonly Marks[], mode: 'all' | 'any'): Marks {
  const out = heap.scratch(rows);
  return parts.reduce((sofar, next) => {
    heap.kernels.combineMarks(sofar, next, rows, mode === 'any', out);
    return out;
  });
}

export function invert(heap: Heap, rows: number, marks: Marks): Marks {
  const out = heap.scratch(rows);
  heap.kernels.invertMarks(marks, rows, out);
  return out;
}
