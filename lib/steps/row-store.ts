import { Batch } from '../columns/batch';
import { CELL_BYTES, type RowList, Vector } from '../columns/vector';
import type { Address, Block, Heap } from '../kernels/heap';
import { rowRange } from '../values/key-index';

const BATCH_BYTES = 512 << 10;
const MIN_CHUNK_BYTES = 1 << 12;
const MAX_CHUNK_BYTES = 4 << 20;
/** A record with only its size and its origin, so that every value is null. */
const EMPTY_RECORD_BYTES = 12;

/** Rows held in memory, to be fetched by their numbers, which count from 0. */
export class RowStore {
  count = 0;
  private chunkBytes = 0;
  private readonly chunks: Block[];
  private addresses: Block;
  private free: [start: Address, end: Address] = [0, 0];

  constructor(private readonly heap: Heap) {
    const empty = heap.reserve(EMPTY_RECORD_BYTES);
    heap.words.set([EMPTY_RECORD_BYTES, 0, 0], empty.address >> 2);
    this.chunks = [empty];
    this.addresses = heap.reserve(0);
  }

  /** The memory in use. */
  get bytes(): number {
    return this.chunkBytes - (this.free[1] - this.free[0]) + this.count * 4;
  }

  /** Copies the rows, with their origins. */
  add({ rows, vectors, origins }: Batch): void {
    const { heap } = this;
    const columns = heap.scratchWords(vectors.map(({ cells }) => cells));
    this.addresses = heap.enlarge(this.addresses, (this.count + rows) * 4, this.count * 4);
    for (let row = 0; row < rows; ) {
      const [start, end] = this.free;
      const to = heap.kernels.packRecords(columns, vectors.length, origins, row, rows, start, end - start, 0);
      const largest = heap.result(1);
      this.free[0] = heap.result(0);
      heap.kernels.listRecords(start, to - row, this.addresses.address + this.count * 4);
      this.count += to - row;
      row = to;
      if (row < rows) this.addChunk(largest);
    }
  }

  /** The first `width` columns of the listed rows. The number -1 gives a row of nulls. */
  take(rows: RowList, width: number): Batch {
    return this.unpack(
      rows,
      Array.from({ length: width }, () => Vector.allocate(this.heap, rows.count)),
    );
  }

  /** As `take`, but only these columns. */
  pick(rows: RowList, columns: readonly number[]): Vector[] {
    const allocate = () => Vector.allocate(this.heap, rows.count);
    const wanted = new Map(columns.map((column) => [column, allocate()]));
    // The columns in between are only stepped over, and all write to the same cells.
    const unwanted = allocate();
    const vectors = Array.from({ length: Math.max(...columns) + 1 }, (_, column) => wanted.get(column) ?? unwanted);
    const batch = this.unpack(rows, vectors);
    return columns.map((column) => batch.vector(column));
  }

  /** Every row in order, a batch at a time, each with the number of its first row. */
  *batches(width: number): Generator<[first: number, batch: Batch]> {
    const { heap, count } = this;
    const step = Math.max(
      1,
      Math.floor(Math.min((BATCH_BYTES * count) / this.bytes, BATCH_BYTES / CELL_BYTES / width)),
    );
    for (let first = 0; first < count; first += step) {
      const mark = heap.mark();
      yield [first, this.take(rowRange(heap, first, Math.min(step, count - first)), width)];
      heap.rewind(mark);
    }
  }

  release(): void {
    for (const block of [...this.chunks, this.addresses]) this.heap.release(block);
  }

  private unpack({ rowNumbers, count }: RowList, vectors: readonly Vector[]): Batch {
    const { heap } = this;
    const [records, origins] = [heap.scratch(count * 4), heap.scratch(count * CELL_BYTES)];
    const columns = heap.scratchWords(vectors.map(({ cells }) => cells));
    heap.kernels.takeRecords(this.addresses.address, rowNumbers, count, (this.chunks[0] as Block).address, records);
    heap.kernels.unpackRecords(records, count, columns, vectors.length, origins);
    return new Batch(heap, count, vectors, origins);
  }

  private addChunk(atLeast: number): void {
    const chunk = this.heap.reserve(Math.max(atLeast, MIN_CHUNK_BYTES, Math.min(this.chunkBytes, MAX_CHUNK_BYTES)));
    this.chunks.push(chunk);
    this.chunkBytes += chunk.size;
    this.free = [chunk.address, chunk.address + chunk.size];
  }
}
