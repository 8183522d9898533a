// Whole-column operations on text. Lengths count code points.
import type { Trim } from '../../columns/column';
import { Vector } from '../../columns/vector';
import type { Address } from '../../kernels/heap';

export const codePoints = (text: string): number => text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);

export function trim(vector: Vector, sides: Trim): Vector {
  if (sides === 'none') return vector;
  const { heap, rows } = vector;
  const out = Vector.allocate(heap, rows);
  heap.kernels.trimCells(vector.cells, rows, sides !== 'right', sides !== 'left', out.cells);
  return out;
}

function listRows({ heap, rows }: Vector, list: (rowNumbers: Address) => number): number[] {
  const rowNumbers = heap.scratch(rows * 4);
  return Array.from({ length: list(rowNumbers) }, (_, index) => heap.word(rowNumbers, index));
}

export const rowsLongerThan = (vector: Vector, length: number): number[] =>
  listRows(vector, (out) => vector.heap.kernels.listLonger(vector.cells, vector.rows, Math.min(length, 2 ** 31), out));

export const rowsWithLineBreak = (vector: Vector): number[] =>
  listRows(vector, (out) => vector.heap.kernels.listHolding(vector.cells, vector.rows, false, out));

export const rowsBeyondAscii = (vector: Vector): number[] =>
  listRows(vector, (out) => vector.heap.kernels.listHolding(vector.cells, vector.rows, true, out));

export const rowsWithFormula = (vector: Vector): number[] =>
  listRows(vector, (out) => vector.heap.kernels.listFormulas(vector.cells, vector.rows, out));

export function cut(vector: Vector, length: number): Vector {
  const out = Vector.allocate(vector.heap, vector.rows);
  vector.heap.kernels.cutCells(vector.cells, vector.rows, length, out.cells);
  return out;
}

export interface Padding {
  readonly length: number;
  /** One character. */
  readonly fill: string;
  readonly align: 'left' | 'right';
  /** Keeps a leading sign in front of the fill, as zeros before a number need. */
  readonly signFirst?: boolean;
}

/** Fills every shorter text, nulls too. */
export function pad(vector: Vector, { length, fill, align, signFirst = false }: Padding): Vector {
  const { heap, rows } = vector;
  const { address, size } = heap.constant(fill.repeat(length));
  const out = Vector.allocate(heap, rows);
  const text = heap.scratch(vector.byteBound + rows * size);
  const fillBytes = Buffer.byteLength(fill);
  const before = align === 'right';
  heap.kernels.padCells(vector.cells, rows, length, address, fillBytes, before, signFirst, text, out.cells);
  return out;
}

/** Puts `text` in each row where `source` is null. */
export function replaceNulls(vector: Vector, text: string, source = vector): Vector {
  const { heap, rows } = vector;
  const { address, size } = heap.constant(text);
  const out = Vector.allocate(heap, rows);
  heap.kernels.replaceNulls(vector.cells, source.cells, rows, address, size, out.cells);
  return out;
}

export function nullIf(vector: Vector, text: string): Vector {
  const { heap, rows } = vector;
  const { address, size } = heap.constant(text);
  const out = Vector.allocate(heap, rows, { plainFor: vector.plainFor });
  heap.kernels.nullMatches(vector.cells, rows, address, size, out.cells);
  return out;
}

export function escapeFormulas(vector: Vector): Vector {
  const { heap, rows } = vector;
  const out = Vector.allocate(heap, rows);
  heap.kernels.escapeFormulaCells(vector.cells, rows, heap.scratch(vector.byteBound + rows), out.cells);
  return out;
}
