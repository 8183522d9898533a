import { CELL_BYTES, Vector } from '../../columns/vector';
import type { Address, Block, Heap } from '../../kernels/heap';
import { MEMBER_BYTES, type ScannedObjects } from './objects';

/** The keys that are a file's columns, indexed for the kernels. */
export class KeyTable {
  readonly keys: string[] = [];
  private readonly texts: Block[] = [];
  private cells: Block;
  private slots: Block;

  constructor(
    private readonly heap: Heap,
    keys: readonly string[] = [],
  ) {
    this.cells = heap.reserve(CELL_BYTES);
    this.slots = this.emptySlots();
    for (const key of keys) this.add(key);
  }

  /** Adds the keys that are new, from the member `from` on, until there are `most`. Returns where it stopped. */
  learn(from: Address, end: Address, most: number): Address {
    const { heap } = this;
    let member = from;
    for (; this.keys.length < most; member += MEMBER_BYTES) {
      member = heap.kernels.nextNewKey(...this.table, member, end);
      if (member === end) break;
      this.add(new Vector(heap, 1, member).text(0));
    }
    return member;
  }

  /** A vector for each key, and by row any key that it has twice. Members with other keys are ignored. */
  spread({ lines: { rows }, members, ends }: ScannedObjects): { vectors: Vector[]; repeats: Map<number, string> } {
    const { heap, keys } = this;
    const columnBytes = rows * CELL_BYTES;
    const cells = heap.scratch(keys.length * columnBytes);
    const repeated = heap.scratch(rows * 4);
    heap.bytes.fill(0, cells, cells + keys.length * columnBytes);
    const wrong = heap.kernels.spreadMembers(...this.table, members, ends, rows, cells, repeated);
    const repeats = new Map<number, string>();
    for (let row = 0; repeats.size < wrong; row++) {
      const key = keys[heap.word(repeated, row) - 1];
      if (key !== undefined) repeats.set(row, key);
    }
    return { vectors: keys.map((_, column) => new Vector(heap, rows, cells + column * columnBytes)), repeats };
  }

  release(): void {
    for (const block of [...this.texts, this.cells, this.slots]) this.heap.release(block);
  }

  private get table(): [keys: Address, slots: Address, mask: number] {
    return [this.cells.address, this.slots.address, this.slots.size / 4 - 1];
  }

  private add(key: string): void {
    const { heap } = this;
    const index = this.keys.push(key) - 1;
    const isFull = index * CELL_BYTES === this.cells.size;
    if (isFull) {
      this.cells = heap.enlarge(this.cells, 2 * this.cells.size, this.cells.size);
      heap.release(this.slots);
      this.slots = this.emptySlots();
    }
    const text = heap.reserve(Buffer.byteLength(key));
    this.texts.push(text);
    new Vector(heap, index + 1, this.cells.address).point(index, text.address, heap.bytes.write(key, text.address));
    heap.kernels.indexKeys(...this.table, isFull ? 0 : index, index + 1);
  }

  /** Four slots for each key that there is room for. */
  private emptySlots(): Block {
    const slots = this.heap.reserve(2 * this.cells.size);
    this.heap.bytes.fill(0, slots.address, slots.address + slots.size);
    return slots;
  }
}
