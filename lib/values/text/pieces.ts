// Cuts each value of a column at a separator.
import { CELL_BYTES, Vector } from '../../columns/vector';
import type { Address } from '../../kernels/heap';

export interface Pieces {
  /** Those of all rows, in order. Every row has at least one, and an empty one is null. */
  readonly pieces: Vector;
  /** A table of each piece's row. */
  readonly owners: Address;
  /** A table of the number of each row's first piece, and then the count of all. */
  readonly firsts: Address;
  /** The rows in which an enclosure is never closed, or is followed by more text. */
  readonly malformed: readonly number[];
}

/** A piece may stand between enclosures, inside which one is doubled, as `join` writes it. */
export function splitValues(values: Vector, separator: string, enclosure = ''): Pieces {
  const { heap, rows, cells, byteBound } = values;
  const marks = [heap.constant(separator), heap.constant(enclosure)];
  const most = rows + Math.ceil(byteBound / Buffer.byteLength(separator));
  const sizes = [most * CELL_BYTES, most * 4, (rows + 1) * 4, enclosure ? byteBound : 0, rows * 4];
  const [pieces = 0, owners = 0, firsts = 0, text = 0, malformed = 0] = sizes.map((bytes) => heap.scratch(bytes));
  const splitter = heap.scratchWords([
    ...marks.flatMap(({ address, size }) => [address, size]),
    pieces,
    owners,
    firsts,
    text,
    malformed,
  ]);
  const count = heap.kernels.splitCells(splitter, cells, rows);
  const bad = Array.from({ length: heap.result(0) }, (_, index) => heap.word(malformed, index));
  return { pieces: new Vector(heap, count, pieces), owners, firsts, malformed: bad };
}

/** Each row's piece at its integer in `positions`, which count from 1, or from -1 at the end. A missing one is null. */
export function pickPieces({ pieces, firsts }: Pieces, positions: Vector): Vector {
  const { heap, rows } = positions;
  const picked = Vector.allocate(heap, rows);
  heap.kernels.pickPieces(pieces.cells, firsts, positions.cells, rows, picked.cells);
  return picked;
}
