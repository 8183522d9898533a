import type { Batch } from '../../columns/batch';
import type { Address, Block, Heap } from '../../kernels/heap';

/** What the radix sort needs for each record. */
const SORTING_BYTES = 24;
/** Lets the sort's space start at a whole word. */
const ALIGNMENT = 4;

/** Packed records in key order: a table of their addresses. */
export interface RecordList {
  readonly table: Address;
  readonly count: number;
}

/** Rows packed as records in one block of memory, which also holds the space to sort them. */
export class RunBuffer {
  count = 0;
  /** At least the size of the largest record. */
  largest = 0;
  private block: Block;
  private used = 0;

  constructor(
    private readonly heap: Heap,
    readonly size: number,
  ) {
    this.block = heap.reserve(size);
  }

  /** Packs rows until it is full, and returns the first row left over. `cells` lists the keys, then the columns. */
  fill(cells: readonly Address[], batch: Batch, from: number): number {
    const { heap, block } = this;
    const room = Math.max(0, block.size - ALIGNMENT - this.used - this.count * SORTING_BYTES);
    const columns = heap.scratchWords(cells);
    const out = block.address + this.used;
    const { origins, rows } = batch;
    const to = heap.kernels.packRecords(columns, cells.length, origins, from, rows, out, room, SORTING_BYTES);
    this.used = heap.result(0) - block.address;
    this.largest = Math.max(this.largest, heap.result(1));
    this.count += to - from;
    if (this.count > 0) return to;
    this.space(this.largest + SORTING_BYTES + ALIGNMENT);
    return this.fill(cells, batch, from);
  }

  /** Empties the buffer. The records stay valid until it is next used. */
  takeSorted(): RecordList {
    const { count, block } = this;
    const table = block.address + Math.ceil(this.used / ALIGNMENT) * ALIGNMENT;
    this.heap.kernels.sortRecords(block.address, count, table);
    this.count = this.used = this.largest = 0;
    return { table, count };
  }

  /** The empty buffer's memory, grown to `bytes` if need be. */
  space(bytes: number): Address {
    this.block = this.heap.enlarge(this.block, bytes, 0);
    return this.block.address;
  }

  release(): void {
    this.heap.release(this.block);
  }
}
