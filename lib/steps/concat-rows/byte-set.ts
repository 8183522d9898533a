import type { Vector } from '../../columns/vector';
import type { Address, Block, Heap } from '../../kernels/heap';

// The words of the kernels' `ByteSet`.
const HEADER_BYTES = 28;
const USED = 4;
const COUNT = 5;

const LENGTH_BYTES = 4;
/** Two slots of a word each keep the look-ups short. */
const SLOT_BYTES = 8;

/** Owns the memory of a hash set of byte strings, which kernels fill. */
export class ByteSet {
  private readonly header: Block;
  private members: Block;
  private slots: Block;

  /** Members and slots get `bytes` each. */
  constructor(
    private readonly heap: Heap,
    bytes: number,
  ) {
    this.header = heap.reserve(HEADER_BYTES);
    this.members = heap.reserve(bytes);
    this.slots = heap.reserve(bytes);
    this.describe();
    heap.kernels.clearSet(this.address);
  }

  get address(): Address {
    return this.header.address;
  }

  /** Grows until every one of the values would fit. */
  makeRoom(values: Vector): void {
    const { heap, address } = this;
    const used = heap.word(address, USED);
    const memberBytes = used + values.byteBound + (values.rows + 1) * LENGTH_BYTES;
    const slotBytes = (heap.word(address, COUNT) + values.rows) * SLOT_BYTES;
    if (memberBytes <= this.members.size && slotBytes <= this.slots.size) return;
    this.members = heap.enlarge(this.members, memberBytes, used);
    this.slots = heap.enlarge(this.slots, slotBytes, 0);
    this.describe();
    heap.kernels.rehashSet(address);
  }

  release(): void {
    for (const block of [this.header, this.members, this.slots]) this.heap.release(block);
  }

  private describe(): void {
    const { members, slots } = this;
    this.heap.words.set([members.address, members.size, slots.address, slots.size], this.address >> 2);
  }
}
