// One row group, as batches of ordinary size.
import type { ColumnMetaData, RowGroup, SchemaElement } from 'hyparquet';
import pMap from 'p-map';
import { Batch, writeOrigin } from '../../columns/batch';
import type { Column } from '../../columns/column';
import { DataError } from '../../columns/errors';
import { type BadValue, RowErrors } from '../../columns/row-errors';
import { CELL_BYTES, Vector } from '../../columns/vector';
import { valueAt } from '../../values/convert/scalars';
import { utcText } from '../../values/dates/iso';
import type { ReadContext } from '../input-format';
import type { Source } from '../source';
import { ByteArrays } from './encodings';
import { damaged, decoding, readRange } from './footer';
import { NULL_POSITION } from './page';
import { PageCursor, rangeOf } from './page-cursor';
import { takeVector, type ValueDecoder } from './vectors';

/** A group up to this size is fetched in one request. In a larger one, the columns share this much. */
const FETCH_BYTES = 16 << 20;
/** What the columns' decoded pages should take together. Larger ones are read in slices. */
const KEEP_BYTES = 64 << 20;
/** What slices and dictionaries may take together, beyond `limits.pageBytes`. */
const SPARE_BYTES = 512 << 20;
const MAX_REQUESTS = 8;
const MAX_ROWS = 4096;

export interface FileColumn {
  readonly column: Column;
  readonly element: SchemaElement;
  /** None for a column that the input drops: it is not even fetched. */
  readonly decoder?: ValueDecoder;
}

export class RowGroupReader {
  constructor(
    private readonly source: Source,
    private readonly columns: readonly FileColumn[],
    private readonly context: ReadContext,
  ) {}

  /** The file's rows `from` up to `to`, counted from 0, of the group that starts at row `first`. */
  async *read(group: RowGroup, first: number, from: number, to: number): AsyncGenerator<Batch> {
    if (from >= to) return;
    const { heap } = this.context;
    const cursors = await this.open(group);
    const open = [...cursors.values()];
    const advance = this.advancing(open, group);
    await advance(open, (cursor) => cursor.skip(from - first));
    for (let row = from; row < to; ) {
      await advance(
        open.filter(({ available }) => available === 0),
        (cursor) => cursor.fill(),
      );
      const rows = this.rowsThatFit(open, Math.min(to - row, MAX_ROWS), row + 1);
      const mark = heap.mark();
      yield this.take(cursors, rows, row + 1);
      heap.rewind(mark);
      row += rows;
    }
    const left = first + Number(group.num_rows) - to;
    if (open.some((cursor) => cursor.available > left)) throw damaged(this.source, 'a column has too many values');
  }

  /** Moves cursors on, several at a time where their columns are small, and keeps count of what they hold. */
  private advancing({ length: columns }: readonly PageCursor[], group: RowGroup) {
    const columnBytes = Number(group.total_byte_size) / columns;
    const concurrency = Math.max(1, Math.min(MAX_REQUESTS, Math.floor(FETCH_BYTES / columnBytes) || 1));
    const most = this.context.limits.pageBytes + SPARE_BYTES;
    let held = 0;
    return (cursors: readonly PageCursor[], move: (cursor: PageCursor) => Promise<void>) => {
      const counted = async (cursor: PageCursor) => {
        const before = cursor.heldBytes;
        await move(cursor);
        held += cursor.heldBytes - before;
        if (held <= most) return;
        const hint = 'write smaller row groups, drop columns, or raise limits.pageBytes';
        const reason = `the pages of a row group need more than ${most} bytes at once; ${hint}`;
        throw new DataError('limit', reason, { path: this.source.path });
      };
      return pMap(cursors, counted, { concurrency });
    };
  }

  private async open(group: RowGroup): Promise<Map<FileColumn, PageCursor>> {
    const { source } = this;
    const chunks = new Map(group.columns.map(({ meta_data }) => [meta_data?.path_in_schema[0], meta_data]));
    const wanted = this.columns.flatMap((column): [FileColumn, ColumnMetaData][] => {
      if (!column.decoder) return [];
      const { name, type } = column.element;
      const chunk = chunks.get(name);
      if (!chunk || chunk.type !== type || chunk.num_values !== group.num_rows) {
        throw damaged(source, 'a row group does not match the schema');
      }
      return [[column, chunk]];
    });
    const ranges = wanted.map(([, chunk]) => rangeOf(chunk));
    const start = ranges.reduce((least, range) => Math.min(least, range.start), source.size);
    const end = ranges.reduce((most, range) => Math.max(most, range.end), start);
    const whole = end - start <= FETCH_BYTES ? await readRange(source, { start, end }) : Buffer.alloc(0);
    const fetchBytes = Math.ceil(FETCH_BYTES / wanted.length);
    const { pageBytes } = this.context.limits;
    const groupBytes = wanted.reduce((sum, [, chunk]) => sum + Number(chunk.total_uncompressed_size), 0);
    return new Map(
      wanted.map(([column, chunk]) => {
        const range = rangeOf(chunk);
        const share = Math.max(1 / wanted.length, Number(chunk.total_uncompressed_size) / groupBytes || 0);
        const limits = { fetchBytes, keepBytes: KEEP_BYTES * Math.min(1, share), pageBytes };
        const fetched = whole.subarray(range.start - start, range.end - start);
        return [column, new PageCursor(source, chunk, column.element, fetched, limits)];
      }),
    );
  }

  /** Stored sizes say nothing here, since a dictionary holds a long text once for any number of rows. */
  private rowsThatFit(cursors: readonly PageCursor[], most: number, line: number): number {
    const { batchBytes, limits } = this.context;
    const available = cursors.reduce((least, cursor) => Math.min(least, cursor.available), most);
    const withTexts = cursors.filter(({ page }) => page.values instanceof ByteArrays);
    let rows = 0;
    for (let total = 0; rows < available && total < batchBytes; rows++) {
      let bytes = 0;
      for (const { page, next } of withTexts) {
        const [texts, position] = [page.values as ByteArrays, page.positions[next + rows] as number];
        if (position !== NULL_POSITION) bytes += texts.end(position) - texts.start(position);
      }
      if (bytes > limits.recordBytes) {
        if (rows > 0) break;
        const reason = `the row has more than ${limits.recordBytes} bytes; raise limits.recordBytes`;
        throw new DataError('limit', reason, { path: this.source.path, line });
      }
      total += bytes + this.columns.length * CELL_BYTES;
    }
    return rows;
  }

  private take(cursors: Map<FileColumn, PageCursor>, rows: number, firstLine: number): Batch {
    const { columns, context } = this;
    const { heap, file } = context;
    const errors = new RowErrors();
    const nulls = Vector.repeat(heap, rows, null);
    const vectors = columns.map((fileColumn) => {
      const { column, decoder } = fileColumn;
      const cursor = cursors.get(fileColumn);
      if (!cursor || !decoder) return nulls;
      const refuse = (row: number, { code, message }: BadValue) =>
        errors.add(row, { code, column: column.name, reason: message });
      return decoding(this.source, () => takeVector(heap, cursor, rows, decoder, refuse));
    });
    const origins = heap.scratch(rows * CELL_BYTES);
    for (let row = 0; row < rows; row++) writeOrigin(heap, origins, row, { file, line: firstLine + row });
    const batch = new Batch(heap, rows, vectors, origins);
    if (errors.byRow.size === 0) return batch;
    for (const [row, error] of errors.byRow) context.badRecord(firstLine + row, this.recordOf(batch, row), error);
    return batch.where((row) => !errors.byRow.has(row));
  }

  private recordOf(batch: Batch, row: number): string {
    const entries = this.columns.flatMap(({ column: { name, type }, decoder }, index) => {
      const value = valueAt(batch.vector(index), row, type);
      return decoder ? [[name, typeof value === 'bigint' ? utcText(value) : value]] : [];
    });
    return JSON.stringify(Object.fromEntries(entries));
  }
}
