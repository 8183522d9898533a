// The rows of a text file's body, for every text format.

import { Batch, writeOrigin } from '../../columns/batch';
import { quote } from '../../columns/errors';
import { CELL_BYTES, Vector } from '../../columns/vector';
import type { Heap } from '../../kernels/heap';
import { compilePattern } from '../../values/text/pattern';
import type { ReadContext, ReadOptions, Span } from '../input-format';
import type { Source } from '../source';
import { utf8Chunks } from './decode';
import type { BodyStart } from './head';
import { type Dialect, type ParsedRecord, RecordParser } from './record-parser';
import { RowScanner } from './row-scanner';
import { guessStart, isRangeable, spanChunks } from './span';
import { TextWindow } from './window';

interface RecordShape extends Dialect {
  readonly columns: number;
  /** Nameless columns after those, which a record may leave out and must leave empty. */
  readonly nameless: number;
}

export const WHOLE_LINES: RecordShape = { separator: '', enclosure: '', columns: 1, nameless: 0 };

/** When the kernel stops sooner than this, irregular rows are common, and the parser takes a batch instead of one row. */
const WORTHWHILE_ROWS = 32;
const SMALL_FILE_GROWTH = 16;
const PARSED_ROWS = 256;
const PARSED_CELLS = 1 << 15;

/** Batches with a string column for each of `shape.columns`. */
export async function* readRecords(
  source: Source,
  body: BodyStart,
  shape: RecordShape,
  options: ReadOptions,
  context: ReadContext,
): AsyncGenerator<Batch> {
  const { heap, span } = context;
  const { from, to = Number.POSITIVE_INFINITY } = span ?? {};
  const { offset, line } = from ? await startOf(from, source, shape, heap) : body;
  const ranged = span !== undefined && isRangeable(source, options.encoding);
  const window = new TextWindow(heap, ranged ? spanChunks(source, offset, to) : utf8Chunks(source, options.encoding), {
    path: source.path,
    encoding: options.encoding,
    recordBytes: context.limits.recordBytes,
    // A small file needs no large window, even decompressed.
    fillBytes: Math.min(context.batchBytes, SMALL_FILE_GROWTH * source.size),
    offset,
    line,
    ranged,
    holdsLastLine: options.trailer !== undefined,
    turn: context.turn,
  });
  const reader = new RecordReader(window, shape, options.skipEmptyRows, context, to);
  span?.onStart({ offset, line }, ({ records }, row) => window.offset - window.start + (records as Vector).start(row));
  try {
    if (!from) context.countSkipped(body.skipped);
    while (!window.atEnd && window.offset < to) {
      await window.fill();
      yield* reader.drain();
    }
    // A span that starts at the very end follows the one that took the trailer.
    const trailer = window.offset < to && !(from && ranged && offset === source.size) ? options.trailer : undefined;
    if (trailer) readTrailer(window, trailer.match, body.line - 1 - body.skipped, context);
    span?.onEnd({ offset: trailer ? source.size : window.offset, line: window.line });
  } finally {
    await window.close();
  }
}

async function startOf({ offset, line }: NonNullable<Span['from']>, source: Source, shape: RecordShape, heap: Heap) {
  if (line !== undefined) return { offset, line };
  const fits = (record: ParsedRecord) => record.blank || whyMalformed(record, shape) === undefined;
  return { offset: await guessStart(source, offset, heap, new RecordParser(heap, shape, 0), fits), line: 1 };
}

function whyMalformed({ fieldCount, strayText }: ParsedRecord, { columns, nameless }: RecordShape): string | undefined {
  if (strayText !== undefined) {
    return `field ${strayText + 1} has text after its closing quote; a quote inside a field must be doubled, or follow escape`;
  }
  if (fieldCount >= columns && fieldCount <= columns + nameless) return undefined;
  const cause = fieldCount < columns ? 'a cut row or an unquoted line break' : 'an unquoted separator';
  return `the row has ${fieldCount} field(s) where ${columns} are expected; look for ${cause}, or check separator and skipLines`;
}

/** Hands over the line that the window held back. `linesAbove` counts the leader, titles and header. */
function readTrailer(window: TextWindow, match: string, linesAbove: number, context: ReadContext): void {
  const [last = '', ...emptyLines] = window.heldText().split(/\r\n?|\n/);
  const captures = compilePattern(match).exec(last);
  if (!captures || last === '') {
    const found =
      last === '' ? 'there is no trailer' : `the last line, ${quote(last)}, does not match the trailer ${quote(match)}`;
    throw window.error('bad-trailer', `${found}; the file may be cut short`);
  }
  const texts = Array.from(captures, (text) => text ?? '');
  context.checkTrailer({ line: window.line, captures: texts, otherLines: linesAbove + 1 });
  context.countSkipped(emptyLines.length - (emptyLines.at(-1) === '' ? 1 : 0));
}

class RecordReader {
  private readonly scanner: RowScanner | undefined;
  private readonly parser: RecordParser;
  private readonly parsedRows: number;

  constructor(
    private readonly window: TextWindow,
    private readonly shape: RecordShape,
    private readonly skipsEmptyRows: boolean,
    private readonly context: ReadContext,
    /** The offset from which records are left to the next span. */
    private readonly to: number,
  ) {
    const fields = shape.columns + shape.nameless;
    this.scanner = RowScanner.suits(shape) ? new RowScanner(shape, fields, context) : undefined;
    this.parser = new RecordParser(context.heap, shape, fields);
    this.parsedRows = Math.min(PARSED_ROWS, Math.ceil(PARSED_CELLS / fields));
  }

  /** Every whole record in the window. */
  *drain(): Generator<Batch> {
    const { window } = this;
    const { heap } = this.context;
    for (let starved = false; !starved && this.hasText; ) {
      const mark = heap.mark();
      const end = window.endBy(this.to);
      const scanned = this.scanner?.scan(window, end);
      if (scanned?.batch.rows) yield this.withoutNameless(scanned.batch);
      heap.rewind(mark);
      if (scanned?.stoppedAt === 'full batch') continue;
      if (scanned?.stoppedAt === 'end' && end === window.end && !window.atEnd) return;
      const before = window.start;
      const parsed = this.parse((scanned?.batch.rows ?? 0) < WORTHWHILE_ROWS ? this.parsedRows : 1);
      starved = window.start === before;
      if (parsed) yield this.withoutNameless(parsed);
      heap.rewind(mark);
    }
  }

  private get hasText(): boolean {
    return this.window.start < this.window.end && this.window.offset < this.to;
  }

  /** Consumes up to `most` records. Before an error that fails the run, it first returns the rows above it. */
  private parse(most: number): Batch | undefined {
    const { window, parser, context } = this;
    const accepted: [ParsedRecord, line: number][] = [];
    let seen = 0;
    for (; seen < most && this.hasText; seen++) {
      const record = parser.parse(window, window.start);
      if (record === 'incomplete') break;
      const tooLong = (record === 'unclosed' ? window.end : record.end) - window.start > context.limits.recordBytes;
      if (record === 'unclosed' || tooLong) {
        if (seen > 0) break;
        if (tooLong) throw window.tooLong();
        const hint = 'close it, or set enclosure: "" if quotes are plain text in this file';
        throw window.error('unclosed-quote', `a quote opens in this record and never closes; ${hint}`);
      }
      const reason = record.blank ? undefined : whyMalformed(record, this.shape);
      if (record.blank && this.skipsEmptyRows) context.countSkipped(1);
      else if (reason) {
        const text = context.heap.bytes.toString('utf8', record.start, record.end);
        context.badRecord(window.line, text, { code: 'bad-record', reason });
      } else accepted.push([record, window.line]);
      window.consume(record.next, record.lines);
    }
    return seen > 0 ? this.batchOf(accepted) : undefined;
  }

  private batchOf(records: readonly [ParsedRecord, line: number][]): Batch {
    const { heap, file } = this.context;
    const rows = records.length;
    const vectors = Array.from({ length: this.shape.columns + this.shape.nameless }, () => Vector.allocate(heap, rows));
    const texts = Vector.allocate(heap, rows);
    const origins = heap.scratch(rows * CELL_BYTES);
    records.forEach(([{ start, end, fields }, line], row) => {
      vectors.forEach((vector, column) => {
        const field = fields[column];
        const [address, length] = field ? this.parser.cell(field) : [0, 0];
        vector.point(row, address, length);
      });
      texts.point(row, start, end - start);
      writeOrigin(heap, origins, row, { file, line });
    });
    return new Batch(heap, rows, vectors, origins, texts);
  }

  private withoutNameless(batch: Batch): Batch {
    if (this.shape.nameless === 0) return batch;
    const named = batch.with(batch.vectors.slice(0, this.shape.columns));
    const filled = batch.vectors.slice(this.shape.columns).filter((vector) => vector.byteBound > 0);
    if (filled.length === 0) return named;
    const reason =
      'the row has a value in a last column with no name; name it in the header, or set skipLines if the header is further down';
    return named.where((row) => {
      if (filled.every((vector) => vector.text(row).trim() === '')) return true;
      this.context.badRecord(batch.origin(row).line, batch.records?.text(row) ?? '', { code: 'bad-record', reason });
      return false;
    });
  }
}
