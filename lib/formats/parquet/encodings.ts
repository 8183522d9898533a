// The encodings of a page's values. Each takes time and memory by the count that it is given, whatever the bytes say.
import type { Encoding, SchemaElement } from 'hyparquet';
import { alpDecode } from 'hyparquet/src/alp.js';
import { deltaBinaryUnpack } from 'hyparquet/src/delta.js';
import { ByteReader } from './byte-reader';

/** A value as it is stored, with no meaning given to it. A boolean is 0 or 1. */
export type Stored = number | bigint | Uint8Array;

/** Values of any length, back to back. An object for each would take more memory than its bytes. */
export class ByteArrays {
  /** `offsets` has one more entry than there are values. Each value starts `gap` bytes after its offset. */
  constructor(
    readonly bytes: Uint8Array,
    private readonly offsets: Uint32Array,
    private readonly gap = 0,
  ) {}

  get length(): number {
    return this.offsets.length - 1;
  }

  get byteLength(): number {
    return this.bytes.length + this.offsets.byteLength;
  }

  start(index: number): number {
    return (this.offsets[index] as number) + this.gap;
  }

  end(index: number): number {
    return this.offsets[index + 1] as number;
  }

  at(index: number): Uint8Array {
    return this.bytes.subarray(this.start(index), this.end(index));
  }

  /** A copy, which does not keep the other values in memory. */
  slice(from: number, to: number): ByteArrays {
    const first = this.offsets[from] as number;
    const offsets = this.offsets.slice(from, to + 1);
    for (let index = 0; index < offsets.length; index++) offsets[index] = (offsets[index] as number) - first;
    return new ByteArrays(new Uint8Array(this.bytes.subarray(first, this.offsets[to])), offsets, this.gap);
  }
}

export type Values = ByteArrays | Uint8Array | Int32Array | BigInt64Array | Float32Array | Float64Array;

const NUMBERS = { INT32: Int32Array, INT64: BigInt64Array, FLOAT: Float32Array, DOUBLE: Float64Array };
const INT96_BYTES = 12;

/** `requireRoom` throws if the values may not take that many bytes. */
export function readValues(
  reader: ByteReader,
  encoding: Encoding,
  count: number,
  element: SchemaElement,
  requireRoom: (bytes: number) => void,
): Values {
  const { type } = element;
  const holdsBytes = type === 'BYTE_ARRAY' || type === 'FIXED_LEN_BYTE_ARRAY';
  if (count === 0 || encoding === 'PLAIN') return readPlain(reader, count, element);
  if (encoding === 'RLE' && type === 'BOOLEAN') return readLevels(reader.take(reader.unsigned(4)), count);
  if (encoding === 'BYTE_STREAM_SPLIT') return readPlain(joinStreams(reader, count, widthOf(element)), count, element);
  if (encoding === 'ALP' && (type === 'FLOAT' || type === 'DOUBLE')) return alpDecode(reader, count, type) as Values;
  if (encoding === 'DELTA_BINARY_PACKED' && (type === 'INT32' || type === 'INT64')) {
    return readDeltas(reader, type === 'INT32' ? new Int32Array(count) : new BigInt64Array(count));
  }
  if (encoding === 'DELTA_LENGTH_BYTE_ARRAY' && holdsBytes) return readWithLengths(reader, count);
  if (encoding === 'DELTA_BYTE_ARRAY' && holdsBytes) return readWithPrefixes(reader, count, requireRoom);
  throw new Error(`a page of ${type} has the encoding ${encoding}`);
}

function widthOf({ type, type_length = 0 }: SchemaElement): number {
  if (type === 'INT96') return INT96_BYTES;
  if (type === 'FIXED_LEN_BYTE_ARRAY' && type_length > 0) return type_length;
  if (type && type in NUMBERS) return NUMBERS[type as keyof typeof NUMBERS].BYTES_PER_ELEMENT;
  throw new Error(`values of ${type} have no width`);
}

function readPlain(reader: ByteReader, count: number, element: SchemaElement): Values {
  const { type } = element;
  if (type === 'BOOLEAN') {
    const booleans = new Uint8Array(count);
    unpackBits(reader.take(Math.ceil(count / 8)), 1, booleans, 0, count);
    return booleans;
  }
  if (type === 'BYTE_ARRAY') {
    const offsets = new Uint32Array(count + 1).fill(reader.offset, 0, 1);
    for (let index = 1; index <= count; index++) {
      reader.skip(reader.view.getUint32(reader.skip(4), true));
      offsets[index] = reader.offset;
    }
    return new ByteArrays(reader.bytes, offsets, 4);
  }
  const width = widthOf(element);
  const bytes = reader.take(count * width);
  const numbers = NUMBERS[type as keyof typeof NUMBERS];
  if (numbers) return new numbers(new Uint8Array(bytes).buffer);
  return new ByteArrays(
    bytes,
    new Uint32Array(count + 1).map((_, index) => index * width),
  );
}

/** The first bytes of all the values are stored first, then their second bytes, and so on. */
function joinStreams(reader: ByteReader, count: number, width: number): ByteReader {
  const streams = reader.take(count * width);
  const joined = new Uint8Array(streams.length);
  for (let stream = 0, from = 0; stream < width; stream++) {
    for (let to = stream; to < joined.length; to += width) joined[to] = streams[from++] as number;
  }
  return new ByteReader(joined);
}

/** Fills `out` from runs, each of one repeated value or of values packed `width` bits apiece. */
export function readRuns<Out extends Uint8Array | Int32Array>(reader: ByteReader, width: number, out: Out): Out {
  if (width > 32) throw new Error('a value has more than 32 bits');
  for (let from = 0; from < out.length && width > 0; ) {
    const header = reader.varint();
    const isPacked = header % 2 === 1;
    const to = Math.min(out.length, from + (isPacked ? (header - 1) * 4 : header / 2));
    if (isPacked) unpackBits(reader.take(Math.ceil(((to - from) * width) / 8)), width, out, from, to);
    else out.fill(reader.unsigned(Math.ceil(width / 8)), from, to);
    from = to;
  }
  return out;
}

/** Runs of single bits: booleans, or which rows have a value. */
export const readLevels = (bytes: Uint8Array, count: number): Uint8Array =>
  readRuns(new ByteReader(bytes), 1, new Uint8Array(count));

function unpackBits(bytes: Uint8Array, width: number, out: Uint8Array | Int32Array, from: number, to: number): void {
  for (let index = from, at = 0, used = 0; index < to; index++) {
    let value = 0;
    for (let have = 0; have < width; ) {
      const bits = Math.min(8 - used, width - have);
      value |= (((bytes[at] as number) >> used) & ((1 << bits) - 1)) << have;
      have += bits;
      at += (used + bits) >> 3;
      used = (used + bits) & 7;
    }
    out[index] = value;
  }
}

/** Walks the blocks before the library does, since it never returns from some that are damaged. */
function readDeltas<Out extends Int32Array | BigInt64Array>(reader: ByteReader, out: Out): Out {
  const start = reader.offset;
  // The header ends with the count of values, and the first of them.
  const [blockValues, miniblocks] = [reader.varint(), reader.varint(), reader.varint(), reader.varint()];
  const miniblockValues = blockValues / miniblocks;
  if (!(miniblockValues > 0 && miniblockValues % 8 === 0 && blockValues < 2 ** 31)) {
    throw new Error('the blocks of a page have an impossible size');
  }
  for (let left = out.length - 1; left > 0; ) {
    reader.varint();
    for (const width of reader.take(miniblocks)) {
      if (left <= 0) break;
      if (width > 64) throw new Error('a value has more than 64 bits');
      // Some writers do not pad the last miniblock of a page.
      reader.skip(Math.min((miniblockValues * width) / 8, Math.max(reader.left, Math.ceil((left * width) / 8))));
      left -= miniblockValues;
    }
  }
  deltaBinaryUnpack({ view: reader.view, offset: start }, out.length, out);
  return out;
}

function readWithLengths(reader: ByteReader, count: number): ByteArrays {
  const lengths = readDeltas(reader, new Int32Array(count));
  const offsets = new Uint32Array(count + 1);
  for (let index = 0; index <= count; index++) offsets[index] = reader.skip(lengths[index] ?? 0);
  return new ByteArrays(reader.bytes, offsets);
}

/** Each value starts with some of the one before it, so a small page can hold very many bytes. */
function readWithPrefixes(reader: ByteReader, count: number, requireRoom: (bytes: number) => void): ByteArrays {
  const prefixes = readDeltas(reader, new Int32Array(count));
  const suffixes = readWithLengths(reader, count);
  const offsets = new Uint32Array(count + 1);
  let [size, length] = [0, 0];
  prefixes.forEach((prefix, index) => {
    if (prefix < 0 || prefix > length) throw new Error('a value shares more than the one before it has');
    length = prefix + suffixes.end(index) - suffixes.start(index);
    size += length;
    offsets[index + 1] = size;
  });
  requireRoom(size);
  const bytes = new Uint8Array(size);
  prefixes.forEach((prefix, index) => {
    const [previous, start] = [offsets[index - 1] ?? 0, offsets[index] as number];
    bytes.copyWithin(start, previous, previous + prefix);
    bytes.set(suffixes.at(index), start + prefix);
  });
  return new ByteArrays(bytes, offsets);
}
