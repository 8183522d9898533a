// One column of one row group, a page at a time, so that memory does not grow with the group.
import { crc32 } from 'node:zlib';
import type { ColumnMetaData, PageHeader, SchemaElement } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { DataError } from '../../columns/errors';
import type { ByteRange, Source } from '../source';
import { ByteReader, skipThrift } from './byte-reader';
import type { Values } from './encodings';
import { damaged, decoding, readRange } from './footer';
import { type Page, type PageStyle, readDataPage, readDictionary, slicePage } from './page';

/** More than a page's header takes. */
const HEADER_BYTES = 64 << 10;
/** What a decoded row takes, even if a run has stored it in no bytes. */
const ROW_BYTES = 8;
/** A page that is too large to keep is unpacked again for each slice of its rows, so it has only a few. */
const MAX_SLICES = 4;
const NO_ROWS: Page = { positions: new Int32Array(), values: new Int32Array() };

export interface CursorLimits {
  /** How much to fetch at a time, unless a page is larger. */
  readonly fetchBytes: number;
  /** How much of a decoded page to keep at a time. */
  readonly keepBytes: number;
  readonly pageBytes: number;
}

export function rangeOf(chunk: ColumnMetaData): ByteRange {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  return { start, end: start + Number(chunk.total_compressed_size) };
}

export class PageCursor {
  /** The current page, or a slice of it, and the first of its rows that no batch has taken. */
  page = NO_ROWS;
  next = 0;
  private dictionary: Values | undefined;
  /** The page that is partly read: its stored size, and the first row of its next slice. */
  private unfinished: { readonly bytes: number; readonly row: number } | undefined;
  private readonly style: PageStyle;
  private readonly unfetched: { start: number; readonly end: number };

  /** `fetched` is the start of the column's bytes. */
  constructor(
    private readonly source: Source,
    private readonly chunk: ColumnMetaData,
    element: SchemaElement,
    private fetched: Buffer,
    private readonly limits: CursorLimits,
  ) {
    const { start, end } = rangeOf(chunk);
    this.unfetched = { start: start + fetched.length, end };
    const requireRoom = (bytes: number) => {
      if (bytes <= limits.pageBytes) return;
      const reason = `a page unpacks to ${bytes} bytes, and the limit is ${limits.pageBytes}; write smaller pages, or raise limits.pageBytes`;
      throw new DataError('limit', reason, { path: source.path, column: element.name });
    };
    this.style = { element, codec: chunk.codec, requireRoom };
  }

  get available(): number {
    return this.page.positions.length - this.next;
  }

  get heldBytes(): number {
    return this.ownBytes(this.page) + (this.dictionary?.byteLength ?? 0);
  }

  /** Moves on to a page with rows. */
  async fill(): Promise<void> {
    while (this.available === 0) {
      await this.fetch(this.unfinished?.bytes ?? HEADER_BYTES);
      if (this.fetched.length === 0) throw damaged(this.source, 'a column has too few values');
      const reader = new ByteReader(this.fetched);
      const header = decoding(this.source, () => this.readHeader(reader));
      const end = reader.offset + header.compressed_page_size;
      await this.fetch(end);
      if (end > this.fetched.length) throw damaged(this.source, 'a page is cut');
      const row = decoding(this.source, () => this.decode(header, this.fetched.subarray(reader.offset, end)));
      this.unfinished = row === undefined ? undefined : { bytes: end, row };
      if (!this.unfinished) this.forget(end);
      else if (end > this.limits.keepBytes) {
        this.unfetched.start -= this.fetched.length;
        this.forget(this.fetched.length);
      }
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

  private readHeader(reader: ByteReader): PageHeader {
    skipThrift(reader);
    const header = parquetHeader({ view: reader.view, offset: 0 });
    const { type, compressed_page_size: stored, uncompressed_page_size: unpacked } = header;
    const details = {
      DATA_PAGE: header.data_page_header,
      DATA_PAGE_V2: header.data_page_header_v2,
      DICTIONARY_PAGE: header.dictionary_page_header,
      INDEX_PAGE: undefined,
    };
    const count = details[type]?.num_values ?? -1;
    if (![count, stored, unpacked].every((size) => Number.isInteger(size) && size >= 0)) {
      throw new Error('the header of a page is broken');
    }
    const { num_values, total_compressed_size, total_uncompressed_size } = this.chunk;
    const hasTooMany = count > (type === 'DICTIONARY_PAGE' ? unpacked * 8 : num_values);
    if (hasTooMany || stored > total_compressed_size || unpacked > total_uncompressed_size) {
      throw new Error('a page is larger than its column');
    }
    this.style.requireRoom(Math.max(unpacked, count * ROW_BYTES));
    return header;
  }

  /** Returns the first row that is left for another slice, if there is one. */
  private decode(header: PageHeader, stored: Buffer): number | undefined {
    if (header.crc !== undefined && header.crc >>> 0 !== crc32(stored)) throw new Error('a page fails its checksum');
    if (header.type === 'DICTIONARY_PAGE') {
      this.dictionary = readDictionary(stored, header, this.style);
      return undefined;
    }
    const page = readDataPage(stored, header, this.style, this.dictionary);
    const rows = page.positions.length;
    const slices = Math.min(MAX_SLICES, Math.ceil(this.ownBytes(page) / this.limits.keepBytes));
    const from = this.unfinished?.row ?? 0;
    const to = slices > 1 ? from + Math.ceil(rows / slices) : rows;
    this.page = slices > 1 ? slicePage(page, from, to, this.dictionary) : page;
    this.next = 0;
    return to < rows ? to : undefined;
  }

  private ownBytes({ positions, values }: Page): number {
    return positions.byteLength + (values === this.dictionary ? 0 : values.byteLength);
  }

  /** Until `fetched` has this many bytes, or all that are left. */
  private async fetch(bytes: number): Promise<void> {
    const { start, end } = this.unfetched;
    if (this.fetched.length >= bytes || start >= end) return;
    const wanted = Math.max(this.limits.fetchBytes, bytes - this.fetched.length + HEADER_BYTES);
    this.unfetched.start = Math.min(end, start + wanted);
    const more = await readRange(this.source, { start, end: this.unfetched.start });
    this.fetched = this.fetched.length === 0 ? more : Buffer.concat([this.fetched, more]);
  }

  /** A short rest is copied, since a view of it would keep all the bytes in memory. */
  private forget(bytes: number): void {
    const rest = this.fetched.subarray(bytes);
    this.fetched = rest.length < bytes ? Buffer.from(rest) : rest;
  }
}
