import { Batch, type RowOrigin, writeOrigin } from '../../columns/batch';
import { CELL_BYTES, LENGTH_BITS, Vector } from '../../columns/vector';
import type { Address, Block, Heap } from '../../kernels/heap';

/** A copy of a row's first columns, which outlives its batch. It starts as a row of nulls. */
export class HeldRow {
  private block: Block;
  private markedLengths: number[];
  private origin: RowOrigin = { file: 0, line: 0 };

  constructor(
    private readonly heap: Heap,
    columns: number,
  ) {
    this.block = heap.reserve(0);
    this.markedLengths = new Array(columns).fill(0);
  }

  hold(batch: Batch, row: number): void {
    const { heap } = this;
    this.origin = batch.origin(row);
    this.markedLengths = this.markedLengths.map((_, column) => batch.vector(column).markedLength(row));
    const lengths = this.markedLengths.map((length) => length & LENGTH_BITS);
    const bytes = lengths.reduce((sum, length) => sum + length, 0);
    this.block = heap.enlarge(this.block, bytes, 0);
    let to = this.block.address;
    lengths.forEach((length, column) => {
      const start = batch.vector(column).start(row);
      heap.bytes.copyWithin(to, start, start + length);
      to += length;
    });
  }

  /** This row, and then the listed rows of `batch`. */
  before(batch: Batch, rowNumbers: Address, count: number): Batch {
    const { takeRows } = this.heap.kernels;
    const joined = this.toBatch(count + 1);
    takeRows(batch.origins, rowNumbers, count, joined.origins + CELL_BYTES);
    joined.vectors.forEach((vector, column) => {
      takeRows(batch.vector(column).cells, rowNumbers, count, vector.cells + CELL_BYTES);
    });
    return joined;
  }

  release(): void {
    this.heap.release(this.block);
  }

  /** A batch that starts with this row. The caller fills in any others. */
  toBatch(rows: number): Batch {
    const { heap } = this;
    let start = this.block.address;
    const vectors = this.markedLengths.map((length) => {
      const vector = Vector.allocate(heap, rows);
      vector.point(0, start, length);
      start += length & LENGTH_BITS;
      return vector;
    });
    const origins = heap.scratch(rows * CELL_BYTES);
    writeOrigin(heap, origins, 0, this.origin);
    return new Batch(heap, rows, vectors, origins);
  }
}
