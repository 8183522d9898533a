import { Batch, writeOrigin } from '../../columns/batch';
import { CELL_BYTES } from '../../columns/vector';
import type { Address } from '../../kernels/heap';
import type { ReadContext } from '../input-format';
import type { Dialect } from './record-parser';
import { ScannedRows } from './scanned-rows';
import type { TextWindow } from './window';

/** Never in UTF-8, so it stands for no separator or no enclosure. */
const NO_BYTE = 0xff;
const MAX_ROWS = 16384;
/** The kernel writes this many field ends before it checks where it is. */
const SPARE_FIELDS = 80;

const byteOf = (text: string): number => (text === '' ? NO_BYTE : text.charCodeAt(0));

/** The fast path: takes regular rows from the window through the SIMD kernel. */
export class RowScanner {
  private readonly separator: number;
  private readonly quote: number;

  static suits({ separator, enclosure, escape: escapedBy = enclosure }: Dialect): boolean {
    return Buffer.byteLength(separator) <= 1 && Buffer.byteLength(enclosure) <= 1 && escapedBy === enclosure;
  }

  constructor(
    dialect: Dialect,
    private readonly columns: number,
    private readonly context: ReadContext,
  ) {
    this.separator = byteOf(dialect.separator);
    this.quote = byteOf(dialect.enclosure);
  }

  /** Consumes rows up to the first irregular one. */
  scan(window: TextWindow, end: Address): { batch: Batch; stoppedAt: 'irregular row' | 'full batch' | 'end' } {
    const { heap, file, limits } = this.context;
    const { columns, separator, quote } = this;
    const { start } = window;
    const fieldEnds = heap.scratch(4 * (Math.min(end - start, (MAX_ROWS + 1) * columns) + SPARE_FIELDS));
    const rowStarts = heap.scratch(4 * MAX_ROWS);
    const quotedRows = heap.scratch(4 * MAX_ROWS);
    const origins = heap.scratch(CELL_BYTES * MAX_ROWS);
    writeOrigin(heap, origins, 0, { file, line: window.line });
    const rows = heap.kernels.scanRows(
      start,
      end,
      separator,
      quote,
      columns,
      MAX_ROWS,
      limits.recordBytes,
      fieldEnds,
      rowStarts,
      origins,
      quotedRows,
    );
    window.consume(heap.result(0), heap.result(1));
    const stoppedAt = rows === MAX_ROWS ? 'full batch' : heap.result(3) ? 'irregular row' : 'end';
    const found = { rows, fieldEnds, rowStarts, quotedRows, quotedCount: heap.result(2) };
    const scanned = new ScannedRows(heap, { start, end: window.start, columns, separator, quote, ...found });
    const vectors = Array.from({ length: columns }, (_, column) => scanned.column(column));
    return { batch: new Batch(heap, rows, vectors, origins, scanned.records()), stoppedAt };
  }
}
