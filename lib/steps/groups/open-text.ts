import { Vector } from '../../columns/vector';
import type { Address, Block, Heap } from '../../kernels/heap';
import { KeyIndex } from '../../values/key-index';
import type { JoinedField } from './layout';

/** One field's joined text. The open group's buffer grows by doubling, so a huge group takes linear time. */
export class OpenText {
  /** The longest text that the last `extend` made. */
  longest = 0;
  private readonly separator: Block;
  private readonly seen: KeyIndex | undefined;
  private buffer: Block;
  private start: Address;
  private length = 0;
  private lead = 0;

  constructor(
    private readonly heap: Heap,
    private readonly field: JoinedField,
  ) {
    this.separator = heap.constant(field.separator);
    this.seen = field.distinct ? new KeyIndex(heap) : undefined;
    this.buffer = heap.reserve(0);
    this.start = this.buffer.address;
  }

  /** Cell 0 is the open group's earlier text; then, for each row, its group's text so far. Valid until the next call. */
  extend(values: Vector, groups: Address): Vector {
    const { heap, separator } = this;
    const { rows } = values;
    this.makeRoom(values.byteBound + rows * separator.size);
    const soFar = this.soFar(rows);
    this.lead = heap.kernels.joinGroups(
      this.withoutRepeats(values, groups),
      rows,
      groups,
      separator.address,
      separator.size,
      this.field.keepNulls,
      this.lead,
      soFar.cells,
    );
    this.longest = heap.result(0);
    this.start = soFar.start(rows);
    this.length = soFar.length(rows);
    return soFar;
  }

  /** The open group's text, with cells for `rows` more. */
  soFar(rows: number): Vector {
    const soFar = Vector.allocate(this.heap, rows + 1);
    soFar.point(0, this.start, this.length);
    return soFar;
  }

  release(): void {
    this.heap.release(this.buffer);
    this.seen?.release();
  }

  private makeRoom(bytes: number): void {
    const { heap, start, length } = this;
    if (start !== this.buffer.address) heap.bytes.copyWithin(this.buffer.address, start, start + length);
    this.buffer = heap.enlarge(this.buffer, length + bytes, length);
    this.start = this.buffer.address;
  }

  private withoutRepeats(values: Vector, groups: Address): Address {
    if (!this.seen) return values.cells;
    this.seen.makeRoom(values);
    const { cells } = Vector.allocate(this.heap, values.rows);
    this.heap.kernels.markRepeats(this.seen.address, values.cells, values.rows, groups, cells);
    return cells;
  }
}
