import type { Address, Heap } from '../kernels/heap';
import { CELL_BYTES, type Vector } from './vector';

/** Where a record starts: the input file's position in the run's list, and the line, from 1. */
export interface Place {
  readonly file: number;
  readonly line: number;
}

/** A place is 8 bytes: the line in the low 40 bits and the file above, so that input order is numeric order. */
const LINE_BYTES = 5;
const FILE_BYTES = 3;
export const MOST_FILES = 2 ** (8 * FILE_BYTES);

export const comparePlaces = (a: Place, b: Place): number => a.file - b.file || a.line - b.line;

export function writePlace(heap: Heap, places: Address, row: number, { file, line }: Place): void {
  heap.bytes.writeUIntLE(line, places + row * CELL_BYTES, LINE_BYTES);
  heap.bytes.writeUIntLE(file, places + row * CELL_BYTES + LINE_BYTES, FILE_BYTES);
}

/** Some rows, column by column. It lives in scratch memory, and is valid until the next batch is pulled. */
export class Batch {
  constructor(
    readonly heap: Heap,
    readonly rows: number,
    readonly vectors: readonly Vector[],
    readonly places: Address,
    /** Each row's text in its file, for the rejects file. A row that a step made has none. */
    readonly records?: Vector,
  ) {}

  vector(index: number): Vector {
    return this.vectors[index] as Vector;
  }

  place(row: number): Place {
    const address = this.places + row * CELL_BYTES;
    const { bytes } = this.heap;
    return { file: bytes.readUIntLE(address + LINE_BYTES, FILE_BYTES), line: bytes.readUIntLE(address, LINE_BYTES) };
  }

  /** The same rows with other columns. */
  with(vectors: readonly Vector[]): Batch {
    return new Batch(this.heap, this.rows, vectors, this.places, this.records);
  }

  slice(from: number, to: number): Batch {
    if (from === 0 && to === this.rows) return this;
    const vectors = this.vectors.map((vector) => vector.slice(from, to));
    return new Batch(this.heap, to - from, vectors, this.places + from * CELL_BYTES, this.records?.slice(from, to));
  }

  /** The rows whose numbers stand in the table at `rowNumbers`. */
  take(rowNumbers: Address, count: number): Batch {
    const places = this.heap.scratch(count * CELL_BYTES);
    this.heap.kernels.takeRows(this.places, rowNumbers, count, places);
    const vectors = this.vectors.map((vector) => vector.take(rowNumbers, count));
    return new Batch(this.heap, count, vectors, places, this.records?.take(rowNumbers, count));
  }

  /** The general path to `take`. */
  where(keep: (row: number) => boolean): Batch {
    const kept: number[] = [];
    for (let row = 0; row < this.rows; row++) if (keep(row)) kept.push(row);
    return kept.length === this.rows ? this : this.take(this.heap.scratchWords(kept), kept.length);
  }
}

const SLICE_BYTES = 2 << 20;

/**
 * The batch in slices that stay small when each row grows by `bytesPerRow`, as wide padding or a long constant makes it.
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
