import type { Address, Heap } from '../kernels/heap';
import { CELL_BYTES, type RowList, type Vector } from './vector';

/** Where a record starts: the input file's position in the run's list, and the line, from 1. */
export interface RowOrigin {
  readonly file: number;
  readonly line: number;
}

/** An origin is 8 bytes: the line in the low 40 bits and the file above, so that input order is numeric order. */
const LINE_BYTES = 5;
const FILE_BYTES = 3;
export const MAX_FILES = 2 ** (8 * FILE_BYTES);

export const compareOrigins = (a: RowOrigin, b: RowOrigin): number => a.file - b.file || a.line - b.line;

export function writeOrigin(heap: Heap, origins: Address, row: number, { file, line }: RowOrigin): void {
  heap.bytes.writeUIntLE(line, origins + row * CELL_BYTES, LINE_BYTES);
  heap.bytes.writeUIntLE(file, origins + row * CELL_BYTES + LINE_BYTES, FILE_BYTES);
}

/** Some rows, column by column. It lives in scratch memory, and is valid until the next batch is pulled. */
export class Batch {
  constructor(
    readonly heap: Heap,
    readonly rows: number,
    readonly vectors: readonly Vector[],
    readonly origins: Address,
    /** Each row's text in its file, for the rejects file. A row that a step made has none. */
    readonly records?: Vector,
  ) {}

  vector(index: number): Vector {
    return this.vectors[index] as Vector;
  }

  origin(row: number): RowOrigin {
    const address = this.origins + row * CELL_BYTES;
    const { bytes } = this.heap;
    return { file: bytes.readUIntLE(address + LINE_BYTES, FILE_BYTES), line: bytes.readUIntLE(address, LINE_BYTES) };
  }

  /** The same rows with other columns. */
  with(vectors: readonly Vector[]): Batch {
    return new Batch(this.heap, this.rows, vectors, this.origins, this.records);
  }

  slice(from: number, to: number): Batch {
    if (from === 0 && to === this.rows) return this;
    const vectors = this.vectors.map((vector) => vector.slice(from, to));
    return new Batch(this.heap, to - from, vectors, this.origins + from * CELL_BYTES, this.records?.slice(from, to));
  }

  /** The rows listed at `rowNumbers`. */
  take(rowNumbers: Address, count: number): Batch {
    const origins = this.heap.scratch(count * CELL_BYTES);
    this.heap.kernels.takeRows(this.origins, rowNumbers, count, origins);
    const vectors = this.vectors.map((vector) => vector.take(rowNumbers, count));
    return new Batch(this.heap, count, vectors, origins, this.records?.take(rowNumbers, count));
  }

  /** As `take`, for a list that ascends. */
  only({ rowNumbers, count }: RowList): Batch {
    return count === this.rows ? this : this.take(rowNumbers, count);
  }

  /** As `take`, but asks JavaScript about each row. */
  where(keep: (row: number) => boolean): Batch {
    const kept: number[] = [];
    for (let row = 0; row < this.rows; row++) if (keep(row)) kept.push(row);
    return kept.length === this.rows ? this : this.take(this.heap.scratchWords(kept), kept.length);
  }
}

const SLICE_BYTES = 2 << 20;

/**
 * Slices a batch so that each slice stays small when wide padding or a long constant adds `bytesPerRow` to every row.
 * Scratch memory is rewound after each.
 */
export function* slicesFor(batch: Batch, bytesPerRow: number): Generator<Batch> {
  const step = Math.max(1, Math.floor(SLICE_BYTES / bytesPerRow));
  for (let from = 0; from < batch.rows; from += step) {
    const mark = batch.heap.mark();
    yield batch.slice(from, Math.min(from + step, batch.rows));
    batch.heap.rewind(mark);
  }
}

/** About what a row takes in a batch, beside its values. */
const cellBytes = ({ vectors }: Batch): number => (vectors.length + 2) * CELL_BYTES;

/**
 * A row for each of `owners`, which are rows of `batch`. They share their values, which a later step may copy, so they
 * come in slices. Each has the columns of `batch`, and then `added`.
 */
export function* repeatedRows(
  batch: Batch,
  { rowNumbers: owners, count }: RowList,
  added: readonly Vector[],
): Generator<Batch> {
  const { heap } = batch;
  const vectors = [...batch.vectors, ...(batch.records ? [batch.records] : [])];
  const sizes = heap.scratch(batch.rows * 4);
  heap.bytes.fill(0, sizes, sizes + batch.rows * 4);
  for (const { cells } of vectors) heap.kernels.addLengths(cells, batch.rows, sizes);
  for (let from = 0, to = 0; from < count; from = to) {
    to = heap.kernels.endOfSlice(sizes, owners, from, count, cellBytes(batch), SLICE_BYTES);
    const mark = heap.mark();
    const rows = batch.take(owners + from * 4, to - from);
    yield rows.with([...rows.vectors, ...added.map((vector) => vector.slice(from, to))]);
    heap.rewind(mark);
  }
}
