import { Batch } from '../../columns/batch';
import { CELL_BYTES, Vector } from '../../columns/vector';
import { inChunks, RunBuffer } from './run-buffer';
import { RunFile, type SpillContext } from './run-file';

export interface SortedRows {
  readonly keys: Vector;
  readonly batch: Batch;
}

const SMALLEST_SHARE = 256;

/**
 * A quarter of the budget, as a power of two. A step holds up to four such blocks, and the heap hands the ones that it
 * frees on to the next step.
 */
export const memoryShare = ({ memoryBytes }: SpillContext): number =>
  Math.max(SMALLEST_SHARE, 2 ** Math.floor(Math.log2(memoryBytes / 4)));

/** A stable sort of any number of rows in bounded memory. Rows keep their places and records. */
export class Sorter {
  private buffer: RunBuffer | undefined;
  private spilled: RunFile | undefined;
  private columns = 0;
  private hasRecords = false;

  constructor(private readonly context: SpillContext) {}

  /** Copies the rows. `keys` come from `encodeKeys`, and every batch has the same columns. */
  add(keys: Vector, batch: Batch): void {
    const { context } = this;
    const records = batch.records ?? Vector.repeat(context.heap, batch.rows, null);
    const cells = [keys, records, ...batch.vectors].map((vector) => vector.cells);
    this.columns = batch.vectors.length;
    this.hasRecords ||= batch.records !== undefined;
    for (let row = 0; row < batch.rows; ) {
      this.buffer ??= new RunBuffer(context.heap, memoryShare(context));
      row = this.buffer.fill(cells, batch, row);
      if (row === batch.rows) break;
      this.spilled ??= new RunFile(context, this.buffer);
      this.spilled.spill();
    }
  }

  /** The rows in key order. Afterwards the sorter is empty, and holds no memory or file. */
  *drain(): Generator<SortedRows> {
    const { buffer, spilled } = this;
    if (!buffer) return;
    const { heap } = this.context;
    spilled?.spill();
    for (const { table, count } of inChunks(heap, spilled?.drain() ?? [buffer.takeSorted()])) {
      const allocate = () => Vector.allocate(heap, count);
      const [keys, records, vectors] = [allocate(), allocate(), Array.from({ length: this.columns }, allocate)];
      const cells = [keys, records, ...vectors].map((vector) => vector.cells);
      const places = heap.scratch(count * CELL_BYTES);
      heap.kernels.unpackRecords(table, count, heap.scratchWords(cells), cells.length, places);
      yield { keys, batch: new Batch(heap, count, vectors, places, this.hasRecords ? records : undefined) };
    }
    buffer.release();
    this.buffer = this.spilled = undefined;
  }
}
