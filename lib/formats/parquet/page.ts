// One page's bytes to its rows.
import type { CompressionCodec, DataPageHeader, PageHeader, SchemaElement } from 'hyparquet';
import { ByteReader } from './byte-reader';
import { readLevels, readRuns, readValues, type Values } from './encodings';
import { unpack } from './unpack';

export const NULL_POSITION = -1;

export interface Page {
  /** Each row's position in `values`, or `NULL_POSITION`. */
  readonly positions: Int32Array;
  /** The page's own, or the column's dictionary. */
  readonly values: Values;
}

/** What all the pages of one column in one row group share. */
export interface PageStyle {
  readonly element: SchemaElement;
  readonly codec: CompressionCodec;
  /** Throws if a page may not take that many bytes. */
  requireRoom(bytes: number): void;
}

export function readDictionary(stored: Uint8Array, header: PageHeader, style: PageStyle): Values {
  const reader = new ByteReader(unpack(stored, header.uncompressed_page_size, style.codec));
  return readValues(reader, 'PLAIN', header.dictionary_page_header?.num_values ?? 0, style.element, style.requireRoom);
}

export function readDataPage(stored: Uint8Array, header: PageHeader, style: PageStyle, dictionary?: Values): Page {
  const { num_values: rows, encoding } = (header.data_page_header_v2 ?? header.data_page_header) as DataPageHeader;
  const { levels, body } = splitPage(stored, header, style);
  const isSet = levels && readLevels(levels, rows);
  let count = isSet ? 0 : rows;
  for (let row = 0; isSet && row < rows; row++) count += isSet[row] as number;
  if (isSet?.some((level) => level > 1)) throw new Error('a row is neither null nor a value');
  const fromDictionary = count > 0 && (encoding === 'RLE_DICTIONARY' || encoding === 'PLAIN_DICTIONARY');
  const indexes = fromDictionary ? readRuns(body, body.unsigned(1), new Int32Array(count)) : undefined;
  const values = indexes ? dictionary : readValues(body, encoding, count, style.element, style.requireRoom);
  if (!values) throw new Error('a dictionary is missing');
  const positions = new Int32Array(rows).fill(NULL_POSITION);
  for (let row = 0, next = 0; row < rows; row++) {
    if (isSet?.[row] === 0) continue;
    const position = indexes ? (indexes[next++] as number) : next++;
    if (!(position >= 0 && position < values.length)) throw new Error('a value is missing from its dictionary');
    positions[row] = position;
  }
  return { positions, values };
}

/** The levels say which rows have a value. The second version of a page leaves them unpacked. */
function splitPage(stored: Uint8Array, header: PageHeader, { element, codec }: PageStyle) {
  const { data_page_header_v2: second, uncompressed_page_size: size } = header;
  const hasNulls = element.repetition_type !== 'REQUIRED';
  if (!second) {
    const body = new ByteReader(unpack(stored, size, codec));
    return { levels: hasNulls ? body.take(body.unsigned(4)) : undefined, body };
  }
  const reader = new ByteReader(stored);
  reader.skip(second.repetition_levels_byte_length);
  const levels = reader.take(second.definition_levels_byte_length);
  const packed = stored.subarray(reader.offset);
  const body = second.is_compressed === false ? packed : unpack(packed, size - reader.offset, codec);
  return { levels: hasNulls ? levels : undefined, body: new ByteReader(body) };
}

/** A copy of some rows, which keeps none of the others in memory. */
export function slicePage({ positions, values }: Page, from: number, to: number, dictionary?: Values): Page {
  const kept = positions.slice(from, to);
  if (values === dictionary) return { positions: kept, values };
  const first = kept.find((position) => position !== NULL_POSITION) ?? 0;
  let count = 0;
  for (let row = 0; row < kept.length; row++) if (kept[row] !== NULL_POSITION) kept[row] = count++;
  return { positions: kept, values: values.slice(first, first + count) };
}
