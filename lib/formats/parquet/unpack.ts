// A page's compression. Some of the libraries trust the lengths inside the packed bytes, so those are checked first.
import { brotliDecompressSync, constants, gunzipSync } from 'node:zlib';
import type { CompressionCodec } from 'hyparquet';
import { compressors, decompressLz4Raw, decompressZstd } from 'hyparquet-compressors';
import { ByteReader } from './byte-reader';

const WRONG_SIZE = 'a page does not unpack to the size in its header';

/** Takes memory by `size`, whatever the packed bytes say. */
export function unpack(packed: Uint8Array, size: number, codec: CompressionCodec): Uint8Array {
  // A page with no values may have no bytes at all, which no codec takes.
  const page = size === 0 ? packed.subarray(0, 0) : decompress(packed, size, codec);
  if (page?.length !== size) throw new Error(WRONG_SIZE);
  return page;
}

function decompress(packed: Uint8Array, size: number, codec: CompressionCodec): Uint8Array | undefined {
  const inOnePiece = { maxOutputLength: size, chunkSize: size + constants.Z_MIN_CHUNK };
  switch (codec) {
    case 'UNCOMPRESSED':
      return packed;
    case 'GZIP':
      return gunzipSync(packed, inOnePiece);
    case 'BROTLI':
      return brotliDecompressSync(packed, inOnePiece);
    case 'SNAPPY':
      return new ByteReader(packed).varint() === size ? compressors.SNAPPY?.(packed, size) : undefined;
    case 'ZSTD':
      return zstdBytesAtMost(packed) <= size + ZSTD_SPARE_BYTES ? decompressZstd(packed) : undefined;
    case 'LZ4':
      return unpackLz4(hadoopBlocks(packed) ?? [packed], size);
    case 'LZ4_RAW':
      return unpackLz4([packed], size);
    default:
      throw new Error(`a page is packed with ${codec ?? 'an unknown codec'}, which cannot be read`);
  }
}

/** Hadoop puts two sizes before each block, unpacked and packed. Other writers of `LZ4` store one bare block. */
function hadoopBlocks(packed: Uint8Array): Uint8Array[] | undefined {
  const reader = new ByteReader(packed);
  const blocks: Uint8Array[] = [];
  while (reader.left > 8) {
    const length = reader.view.getUint32(reader.skip(8) + 4);
    if (length === 0 || length > reader.left) return undefined;
    blocks.push(reader.take(length));
  }
  return reader.left === 0 ? blocks : undefined;
}

function unpackLz4(blocks: readonly Uint8Array[], size: number): Uint8Array | undefined {
  const sizes = blocks.map(lz4Bytes);
  if (sizes.reduce((sum, bytes) => sum + bytes, 0) !== size) return undefined;
  const pieces = blocks.map((block, index) => decompressLz4Raw(block, sizes[index] as number));
  return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
}

/** A block is pairs of literal bytes and a match, and ends after literals. */
function lz4Bytes(block: Uint8Array): number {
  const reader = new ByteReader(block);
  const lengthFrom = (nibble: number) => {
    let length = nibble;
    for (let more = nibble === 15 ? 255 : 0; more === 255; length += more) more = reader.unsigned(1);
    return length;
  };
  let bytes = 0;
  while (reader.left > 0) {
    const token = reader.unsigned(1);
    const literals = lengthFrom(token >> 4);
    reader.skip(literals);
    bytes += literals;
    if (reader.left === 0) break;
    reader.skip(2);
    bytes += lengthFrom(token & 15) + 4;
  }
  return bytes;
}

const ZSTD_MAGIC = 0xfd2fb528;
const ZSTD_BLOCK_BYTES = 128 << 10;
const ZSTD_RLE_BLOCK = 1;
/** A frame need not state its size, and then its window and its blocks give only a rough bound. */
const ZSTD_SPARE_BYTES = 256 << 20;

/** From the headers of the frames and blocks, as RFC 8878 lays them out. */
function zstdBytesAtMost(packed: Uint8Array): number {
  const reader = new ByteReader(packed);
  let bytes = 0;
  while (reader.left > 0) {
    if (reader.unsigned(4) !== ZSTD_MAGIC) {
      reader.skip(reader.unsigned(4));
      continue;
    }
    const flags = reader.unsigned(1);
    const isOneSegment = (flags >> 5) & 1;
    const window = isOneSegment ? 0 : 2 ** (10 + reader.unsigned(1) / 8);
    reader.skip((1 << (flags & 3)) >> 1);
    const stated = reader.unsigned(flags >> 6 ? 1 << (flags >> 6) : isOneSegment);
    let blocks = 0;
    for (let header = 0; (header & 1) === 0; blocks++) {
      header = reader.unsigned(3);
      reader.skip(((header >> 1) & 3) === ZSTD_RLE_BLOCK ? 1 : header >> 3);
      if (header >> 3 > ZSTD_BLOCK_BYTES) throw new Error(WRONG_SIZE);
    }
    reader.skip(flags & 4);
    // The library moves the whole window after each block, so a block counts for more in a very wide one.
    bytes += stated || window + blocks * Math.max(ZSTD_BLOCK_BYTES, window / 64);
  }
  return bytes;
}
