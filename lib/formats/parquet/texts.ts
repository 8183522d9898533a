import { isUtf8 } from 'node:buffer';
import type { Address, Block, Heap } from '../../kernels/heap';

/** The texts of a page or a dictionary, in the heap. An object for each would take more memory than its text. */
export class Texts {
  /** The positions of those that are not UTF-8. */
  readonly invalid = new Set<number>();
  private readonly block: Block;
  private readonly offsets: Uint32Array;

  constructor(
    private readonly heap: Heap,
    values: readonly (Uint8Array | null)[],
  ) {
    // With a byte between the values, one check serves them all.
    const size = values.reduce((sum, value) => sum + (value?.length ?? 0) + 1, 0);
    this.block = heap.reserve(size);
    this.offsets = new Uint32Array(values.length + 1);
    const bytes = heap.bytes.subarray(this.block.address, this.block.address + size).fill(0);
    let to = 0;
    values.forEach((value, index) => {
      if (value) bytes.set(value, to);
      to += (value?.length ?? 0) + 1;
      this.offsets[index + 1] = to;
    });
    if (isUtf8(bytes)) return;
    for (const [index, value] of values.entries()) if (value && !isUtf8(value)) this.invalid.add(index);
  }

  start(index: number): Address {
    return this.block.address + (this.offsets[index] as number);
  }

  length(index: number): number {
    return (this.offsets[index + 1] as number) - (this.offsets[index] as number) - 1;
  }

  release(): void {
    this.heap.release(this.block);
  }
}
