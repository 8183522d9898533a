import { Batch, type Place, writePlace } from '../columns/batch';
import { CELL_BYTES, Vector } from '../columns/vector';
import type { Heap } from '../kernels/heap';
import { rowsPerPart, type SplitRule } from '../values/split-rule';

/** Puts header, footer and ending rows where the output would put those lines. Their text goes in the last column. */
export class FramingRows {
  private readonly partRows: number;
  /** Undefined until the first part opens. */
  private rowsInPart: number | undefined;
  private place: Place = { file: 0, line: 0 };

  constructor(
    private readonly heap: Heap,
    private readonly rule: SplitRule & { readonly endingLine?: string },
    private readonly names: string,
    private readonly columnCount: number,
  ) {
    this.partRows = rowsPerPart(rule);
  }

  *around(batch: Batch): Generator<Batch> {
    for (let from = 0; from < batch.rows; ) {
      const mark = this.heap.mark();
      if (this.rowsInPart === this.partRows && this.rule.footer) yield this.row(this.names);
      if (this.rowsInPart === this.partRows || this.rowsInPart === undefined) {
        this.rowsInPart = 0;
        this.place = batch.place(from);
        if (this.rule.header) yield this.row(this.names);
      }
      const to = Math.min(batch.rows, from + this.partRows - this.rowsInPart);
      this.rowsInPart += to - from;
      this.place = batch.place(to - 1);
      yield batch.slice(from, to);
      from = to;
      this.heap.rewind(mark);
    }
  }

  *end(): Generator<Batch> {
    // With no rows the output still writes one part.
    if (this.rowsInPart === undefined && this.rule.header) yield this.row(this.names);
    if (this.rule.footer) yield this.row(this.names);
    if (this.rule.endingLine) yield this.row(this.rule.endingLine);
  }

  private row(text: string): Batch {
    const { heap } = this;
    const places = heap.scratch(CELL_BYTES);
    writePlace(heap, places, 0, this.place);
    const nulls = Array<Vector>(this.columnCount - 1).fill(Vector.repeat(heap, 1, null));
    return new Batch(heap, 1, [...nulls, Vector.repeat(heap, 1, text)], places);
  }
}
