import { CELL_BYTES, type SourceRows, Vector } from '../../columns/vector';
import type { Address, Heap } from '../../kernels/heap';

const DOUBLE_QUOTE = 0x22;

/** What the `scanRows` kernel found in the text from `start` to `end`. */
interface Scan {
  readonly start: Address;
  readonly end: Address;
  readonly rows: number;
  readonly columns: number;
  readonly separator: number;
  readonly quote: number;
  /** One space after a separator is passed over. */
  readonly spaced: boolean;
  readonly fieldEnds: Address;
  readonly rowStarts: Address;
  readonly quotedRows: Address;
  readonly quotedCount: number;
}

/** Makes vectors of scanned rows. Their text stays as it is, for the rejects file. */
export class ScannedRows implements SourceRows {
  /** A value with doubled quotes is rewritten this far from where it stands. */
  private readonly shift: number;

  constructor(
    private readonly heap: Heap,
    private readonly scan: Scan,
  ) {
    this.shift = heap.scratch(scan.end - scan.start) - scan.start;
  }

  column(index: number): Vector {
    const { heap } = this;
    const { rows, separator, quote, spaced, quotedRows, quotedCount } = this.scan;
    const cells = heap.scratch(rows * CELL_BYTES);
    const fill = () => {
      const total = this.locate(index, index, cells);
      if (spaced && index > 0) heap.kernels.dropFirstSpaces(cells, rows);
      heap.kernels.unquoteCells(cells, quotedRows, quotedCount, separator, quote, this.shift);
      return total;
    };
    if (quote !== DOUBLE_QUOTE) return new Vector(heap, rows, cells, { fill });
    const rawField = spaced ? undefined : { rows: this, index };
    return new Vector(heap, rows, cells, { fill, plainFor: separator, rawField });
  }

  records(): Vector {
    const { rows, columns } = this.scan;
    const cells = this.heap.scratch(rows * CELL_BYTES);
    return new Vector(this.heap, rows, cells, { fill: () => this.locate(0, columns - 1, cells) });
  }

  rawFields(first: number, last: number, separator: number): Vector {
    const { heap, scan } = this;
    const { rows, columns } = scan;
    const fields = last - first + 1;
    const cells = heap.scratch(rows * CELL_BYTES);
    const byteBound = this.locate(first, last, cells) + 2 * fields * rows;
    let text = heap.scratch(byteBound);
    let { quotedRows: rowsToRewrite, quotedCount: count } = scan;
    if (separator !== scan.separator) {
      rowsToRewrite = heap.scratch(4 * rows);
      count = heap.kernels.swapSeparators(cells, rows, scan.separator, separator, text, rowsToRewrite);
      text = heap.result(0);
    }
    const ends = scan.fieldEnds + 4 * first;
    heap.kernels.rewriteRawFields(cells, rowsToRewrite, count, ends, columns, fields, separator, text);
    return new Vector(heap, rows, cells, { byteBound, plainFor: separator });
  }

  mayHoldFormula(first: number, last: number): boolean {
    const { rows, columns, rowStarts, fieldEnds, quotedRows, quotedCount } = this.scan;
    const { rawFieldsMayBeFormulas } = this.heap.kernels;
    return Boolean(rawFieldsMayBeFormulas(rowStarts, fieldEnds, rows, columns, first, last, quotedRows, quotedCount));
  }

  /** Points the cells at the text from one field to another, and returns their total length. */
  private locate(first: number, last: number, cells: Address): number {
    const { rows, columns, rowStarts, fieldEnds } = this.scan;
    const befores = first === 0 ? rowStarts : fieldEnds + 4 * (first - 1);
    return this.heap.kernels.fieldCells(befores, first === 0 ? 1 : columns, fieldEnds + 4 * last, columns, rows, cells);
  }
}
