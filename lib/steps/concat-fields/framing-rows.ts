import { Batch, writeOrigin } from '../../columns/batch';
import { CELL_BYTES, Vector } from '../../columns/vector';
import type { Heap } from '../../kernels/heap';
import { rowsPerPart, type SplitRule } from '../../values/split-rule';
import { type ShardContext, type StreamPosition, streamStart } from '../step';

/** Puts header, footer and ending rows where the output would put those lines. Their text goes in the last column. */
export class FramingRows {
  private readonly partRows: number;
  private readonly position: StreamPosition;

  constructor(
    private readonly heap: Heap,
    private readonly rule: SplitRule & { readonly endingLine?: string },
    private readonly names: string,
    private readonly columnCount: number,
    private readonly shard?: ShardContext,
  ) {
    this.partRows = rowsPerPart(rule);
    this.position = shard?.position ?? streamStart();
  }

  *around(batch: Batch): Generator<Batch> {
    const { position } = this;
    for (let from = 0; from < batch.rows; ) {
      const mark = this.heap.mark();
      const rowsInPart = position.rows % this.partRows;
      if (rowsInPart === 0) {
        if (position.rows > 0 && this.rule.footer) yield this.row(this.names);
        position.last = batch.origin(from);
        if (this.rule.header) yield this.row(this.names);
      }
      const to = Math.min(batch.rows, from + this.partRows - rowsInPart);
      position.rows += to - from;
      position.last = batch.origin(to - 1);
      yield batch.slice(from, to);
      from = to;
      this.heap.rewind(mark);
    }
  }

  *end(): Generator<Batch> {
    if (this.shard?.continues) return;
    // With no rows the output still writes one part.
    if (this.position.rows === 0 && this.rule.header) yield this.row(this.names);
    if (this.rule.footer) yield this.row(this.names);
    if (this.rule.endingLine) yield this.row(this.rule.endingLine);
  }

  private row(text: string): Batch {
    const { heap } = this;
    const origins = heap.scratch(CELL_BYTES);
    writeOrigin(heap, origins, 0, this.position.last);
    const nulls = Array<Vector>(this.columnCount - 1).fill(Vector.repeat(heap, 1, null));
    return new Batch(heap, 1, [...nulls, Vector.repeat(heap, 1, text)], origins);
  }
}
