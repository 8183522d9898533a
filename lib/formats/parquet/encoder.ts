// A part's rows, as `writeSizedRows` wrote them, to a Parquet file. Only one row group is in memory at a time.
import { gzipSync } from 'node:zlib';
import type { CompressionCodec } from 'hyparquet';
import { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import type { Encoder } from '../codecs/codec';
import type { ColumnWriter } from './write-types';

/** The size before a row, and the length before each of its values. */
export const SIZE_BYTES = 4;
/** A row group ends once it reaches either limit. The writer needs a JavaScript value for each row of a column. */
const GROUP_BYTES = 8 << 20;
const GROUP_ROWS = 1 << 16;
/** More than the writer keeps of a min or max statistic, so it still sees that it must round one up. */
const BOUND_BYTES = 64;

export class ParquetEncoder implements Encoder {
  private readonly output = new ByteWriter();
  private readonly file: ParquetWriter;
  private held = Buffer.alloc(0);
  private filled = 0;
  /** The whole rows at the start of `held`, and their bytes. */
  private rows = 0;
  private rowsEnd = 0;

  constructor(
    private readonly columns: readonly (ColumnWriter & { readonly name: string })[],
    codec: CompressionCodec,
  ) {
    const elements = columns.map(({ name, element }) => ({ name, repetition_type: 'OPTIONAL' as const, ...element }));
    this.file = new ParquetWriter({
      writer: this.output,
      schema: [{ name: 'schema', num_children: elements.length }, ...elements],
      codec,
      compressors: { GZIP: (page) => gzipSync(page) },
    });
  }

  async *push(chunk: Uint8Array): AsyncGenerator<Uint8Array> {
    const needed = this.filled + chunk.length;
    if (needed > this.held.length) this.held = Buffer.concat([this.held], Math.ceil(needed * 1.5));
    this.held.set(chunk, this.filled);
    this.filled = needed;
    while (this.rowsEnd + SIZE_BYTES <= this.filled) {
      const next = this.rowsEnd + this.held.readUInt32LE(this.rowsEnd);
      if (next > this.filled) return;
      this.rowsEnd = next;
      if (++this.rows < GROUP_ROWS && next < GROUP_BYTES) continue;
      await this.writeGroup();
      yield this.takeOutput();
    }
  }

  async *end(): AsyncGenerator<Uint8Array> {
    if (this.rows > 0) await this.writeGroup();
    await this.file.finish();
    yield this.takeOutput();
  }

  private async writeGroup(): Promise<void> {
    const { held, rows } = this;
    const cells = this.locateCells();
    const columnData = this.columns.map(({ name, element, load }, column) => ({
      name,
      // Made when the writer asks, so that only one column's values are alive at a time.
      get data() {
        const values = new Array<unknown>(rows);
        for (let row = 0; row < rows; row++) {
          const start = cells[column * rows + row] as number;
          const length = held.readUInt32LE(start - SIZE_BYTES);
          values[row] = length === 0 ? null : load(held, start, start + length);
        }
        return values;
      },
      // In the writer's dictionary, -0 and 0 would be one value.
      encoding: element.type === 'DOUBLE' ? ('PLAIN' as const) : undefined,
    }));
    await this.file.write({ columnData, rowGroupSize: rows });
    // For the footer, the writer keeps each column's least and greatest value: views of bytes about to be reused.
    for (const { meta_data } of this.file.row_groups.at(-1)?.columns ?? []) {
      const statistics = meta_data?.statistics ?? {};
      for (const key of ['min_value', 'max_value'] as const) {
        const value = statistics[key];
        if (value instanceof Uint8Array) statistics[key] = value.slice(0, BOUND_BYTES);
      }
    }
    this.filled = held.copy(held, 0, this.rowsEnd, this.filled);
    this.rows = this.rowsEnd = 0;
  }

  /** Where each value starts, column after column. */
  private locateCells(): Uint32Array {
    const { held, rows, columns } = this;
    const cells = new Uint32Array(rows * columns.length);
    for (let row = 0, at = 0; row < rows; row++) {
      at += SIZE_BYTES;
      for (let column = 0; column < columns.length; column++) {
        cells[column * rows + row] = at + SIZE_BYTES;
        at += SIZE_BYTES + held.readUInt32LE(at);
      }
    }
    return cells;
  }

  private takeOutput(): Uint8Array {
    const bytes = this.output.getBytes();
    this.output.index = 0;
    return bytes;
  }
}
