// One column of one row group, a page at a time, so that memory does not grow with the group.
import { brotliDecompressSync, crc32, gunzipSync } from 'node:zlib';
import type { ColumnMetaData, Compressors, DecodedArray, PageHeader, SchemaTree } from 'hyparquet';
import { parquetHeader, readPage } from 'hyparquet/src/column.js';
import { convert, DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import type { ColumnDecoder } from 'hyparquet/src/types.js';
import { compressors } from 'hyparquet-compressors';
import type { Heap } from '../../kernels/heap';
import type { ByteRange, Source } from '../source';
import { damaged, decoding, readRange } from './footer';
import { Texts } from './texts';

/** More than a page's header takes. */
const HEADER_BYTES = 64 << 10;

const DECOMPRESSORS: Compressors = {
  ...compressors,
  GZIP: (page, maxOutputLength) => gunzipSync(page, { maxOutputLength: maxOutputLength || 1 }),
  BROTLI: (page, maxOutputLength) => brotliDecompressSync(page, { maxOutputLength: maxOutputLength || 1 }),
};

/** A value as it is stored, with no meaning given to it. An INT96 is nanoseconds since 1970. */
export type Stored = boolean | number | bigint | Uint8Array;

export function rangeOf(chunk: ColumnMetaData): ByteRange {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  return { start, end: start + Number(chunk.total_compressed_size) };
}

const positionsIn = (values: DecodedArray): number[] => (values as unknown[]).map((_, index) => index);

export class PageCursor {
  /** The current page, and the first of its values that no batch has taken. */
  values: ArrayLike<Stored | null> = [];
  next = 0;
  /** In a column of text, `values` are positions in this. */
  texts: Texts | undefined;
  private pageTexts: Texts | undefined;
  private dictionaryTexts: Texts | undefined;
  private dictionary: DecodedArray | undefined;
  private readonly decoder: ColumnDecoder;
  private readonly unfetched: { start: number; readonly end: number };

  /**
   * `fetched` is the start of the column's bytes. The rest is fetched `fetchBytes` or a page at a time.
   * Only a column of text is given a heap.
   */
  constructor(
    private readonly source: Source,
    private readonly chunk: ColumnMetaData,
    schemaPath: [root: SchemaTree, column: SchemaTree],
    private fetched: Buffer,
    private readonly fetchBytes: number,
    private readonly heap?: Heap,
  ) {
    const { start, end } = rangeOf(chunk);
    this.unfetched = { start: start + fetched.length, end };
    // Given the logical type, the library would round decimals and timestamps, and replace invalid UTF-8.
    const element = { ...schemaPath[1].element, converted_type: undefined, logical_type: undefined };
    this.decoder = {
      pathInSchema: chunk.path_in_schema,
      type: chunk.type,
      codec: chunk.codec,
      element,
      schemaPath,
      utf8: false,
      parsers: { ...DEFAULT_PARSERS, timestampFromNanoseconds: (nanos) => nanos },
      compressors: DECOMPRESSORS,
    };
  }

  get available(): number {
    return this.values.length - this.next;
  }

  /** Moves on to a page with values. */
  async fill(): Promise<void> {
    while (this.available === 0) {
      await this.fetch(HEADER_BYTES);
      if (this.fetched.length === 0) throw damaged(this.source, 'a column has too few values');
      const reader = this.readerAt(0);
      const header = decoding(this.source, () => parquetHeader(reader));
      const end = reader.offset + header.compressed_page_size;
      await this.fetch(end);
      if (!(end >= reader.offset && end <= this.fetched.length)) throw damaged(this.source, 'a page is cut');
      decoding(this.source, () => this.decode(header, reader.offset, end));
      this.fetched = this.fetched.subarray(end);
    }
  }

  async skip(count: number): Promise<void> {
    for (let left = count; left > 0; ) {
      await this.fill();
      const skipped = Math.min(left, this.available);
      this.next += skipped;
      left -= skipped;
    }
  }

  release(): void {
    this.pageTexts?.release();
    this.dictionaryTexts?.release();
  }

  private decode(header: PageHeader, start: number, end: number): void {
    const { crc, data_page_header, data_page_header_v2, dictionary_page_header } = header;
    if (crc !== undefined && crc >>> 0 !== crc32(this.fetched.subarray(start, end))) {
      throw new Error('a page fails its checksum');
    }
    const dataHeader = data_page_header ?? data_page_header_v2;
    const count = dataHeader?.num_values ?? 0;
    if (count > this.chunk.num_values || header.uncompressed_page_size > this.chunk.total_uncompressed_size) {
      throw new Error('a page is larger than its column');
    }
    const { data = [] } = readPage(this.readerAt(start), header, this.decoder, this.dictionary, 0);
    if (dictionary_page_header) this.takeDictionary(convert(data, this.decoder));
    else this.takePage(data, Boolean(dataHeader?.encoding.endsWith('_DICTIONARY')));
  }

  private takeDictionary(values: DecodedArray): void {
    this.dictionaryTexts?.release();
    this.dictionaryTexts = this.heap && new Texts(this.heap, values as Uint8Array[]);
    this.dictionary = this.heap ? positionsIn(values) : values;
  }

  private takePage(values: DecodedArray, fromDictionary: boolean): void {
    if (fromDictionary && !this.dictionary && values.some((value) => value !== null)) {
      throw new Error('a dictionary is missing');
    }
    this.pageTexts?.release();
    this.pageTexts = this.heap && !fromDictionary ? new Texts(this.heap, values as Uint8Array[]) : undefined;
    this.texts = this.pageTexts ?? this.dictionaryTexts;
    this.values = this.pageTexts ? positionsIn(values) : values;
    this.next = 0;
  }

  private readerAt(offset: number) {
    const { buffer, byteOffset, length } = this.fetched;
    return { view: new DataView(buffer, byteOffset, length), offset };
  }

  /** Until `fetched` has this many bytes, or all that are left. */
  private async fetch(bytes: number): Promise<void> {
    const { start, end } = this.unfetched;
    if (this.fetched.length >= bytes || start >= end) return;
    this.unfetched.start = Math.min(end, start + Math.max(this.fetchBytes, bytes - this.fetched.length + HEADER_BYTES));
    this.fetched = Buffer.concat([this.fetched, await readRange(this.source, { start, end: this.unfetched.start })]);
  }
}
