import { parquetMetadata } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { ByteReader } from '../../lib/formats/parquet/byte-reader';
import { readRuns, readValues } from '../../lib/formats/parquet/encodings';
import { PageCursor } from '../../lib/formats/parquet/page-cursor';
import { unpack } from '../../lib/formats/parquet/unpack';
import { fuzz } from '../support/fuzz';
import { outputOf, runJob } from '../support/run-job';
import { parquetOf } from './duckdb';

const reading = (bytes, limits) => ({ files: { 'in.parquet': bytes }, job: { limits } });
const fileOf = (column, more) =>
  Buffer.from(parquetWriteBuffer({ columnData: [{ name: 'v', ...column }], codec: 'UNCOMPRESSED', ...more }));
const withNulls = (rows, valueAt) => Array.from({ length: rows }, (_, row) => (row % 7 === 3 ? null : valueAt(row)));
const HUGE = [0xfe, 0xff, 0xff, 0xff, 0x07];
const MINUS_ONE = [0xff, 0xff, 0xff, 0xff, 0x0f];

const ENCODINGS = [
  ['BOOLEAN', 'PLAIN', (row) => row % 3 === 0],
  ['BOOLEAN', 'RLE', (row) => row > 20],
  ['INT32', 'DELTA_BINARY_PACKED', (row) => (row % 2 ? -row : row) ** 3],
  ['INT64', 'DELTA_BINARY_PACKED', (row) => BigInt(row) ** 7n],
  ['INT64', 'RLE_DICTIONARY', (row) => BigInt(row % 11)],
  ['DOUBLE', 'BYTE_STREAM_SPLIT', (row) => row / 8],
  ['STRING', 'PLAIN', (row) => `ë${row}`.repeat(1 + (row % 30))],
  ['STRING', 'RLE_DICTIONARY', (row) => `k${row % 5}`],
  ['STRING', 'DELTA_LENGTH_BYTE_ARRAY', (row) => `ë${row}`],
  ['STRING', 'DELTA_BYTE_ARRAY', (row) => `shared ë${row}`],
];

describe.each(ENCODINGS)('%s values in the encoding %s', (type, encoding, valueAt) => {
  const data = withNulls(300, valueAt);

  test('are read from several pages', async () => {
    const text = await outputOf(reading(fileOf({ type, encoding, data }, { pageSize: 200 })));
    expect(text).toBe(`v\n${data.map((value) => value ?? '""').join('\n')}\n`);
  });

  test('are the same when only a slice of their page is kept', async () => {
    const bytes = fileOf({ type, encoding, data });
    const { schema, row_groups } = parquetMetadata(new Uint8Array(bytes).buffer);
    const source = { size: bytes.length, chunks: ({ start, end }) => [bytes.subarray(start, end)] };
    async function slicesOf(keepBytes) {
      const limits = { fetchBytes: 1, keepBytes, pageBytes: 1 << 20 };
      const cursor = new PageCursor(source, row_groups[0].columns[0].meta_data, schema[1], Buffer.alloc(0), limits);
      const slices = [];
      while (slices.flat().length < data.length) {
        await cursor.fill();
        const { positions, values } = cursor.page;
        slices.push(Array.from(positions, (at) => (at < 0 ? null : plain(values.at(at)))));
        await cursor.skip(cursor.available);
      }
      return slices;
    }
    const [whole] = await slicesOf(1 << 20);
    const quarters = [0, 75, 150, 225].map((from) => whole.slice(from, from + 75));
    expect(await slicesOf(10)).toEqual(quarters);
    expect(await slicesOf(300)).toEqual(quarters);
  });
});

const plain = (value) => (value instanceof Uint8Array ? Buffer.from(value).toString() : value);

describe('limits.pageBytes', () => {
  test.each([
    ['a long text', { data: ['a'.repeat(50_000)] }],
    ['many nulls', { data: Array(9000).fill(null), type: 'INT32' }],
    [
      'texts that share their starts',
      { data: Array(100).fill('a'.repeat(500)), type: 'STRING', encoding: 'DELTA_BYTE_ARRAY' },
    ],
  ])('refuses a small page that unpacks to %s', async (_, column) => {
    const bytes = fileOf(column, { codec: 'SNAPPY', statistics: false });
    expect(bytes.length).toBeLessThan(5000);
    const { error } = await runJob(reading(bytes, { pageBytes: 40_000 }));
    expect(error).toMatch(/^in\.parquet.*column "v": a page unpacks to \d+ bytes.*raise limits\.pageBytes/);
    expect((await runJob(reading(bytes, { pageBytes: 80_000 }))).rows.written).toBe(column.data.length);
  });

  test('refuses a footer that is too large, stored or unpacked', async () => {
    const bytes = fileOf({ data: Array(2000).fill('a') }, { rowGroupSize: 1 });
    for (const pageBytes of [40_000, 1_000_000]) {
      const { error } = await runJob(reading(bytes, { pageBytes }));
      expect(error).toMatch(/^in\.parquet.*the footer unpacks to.*raise limits\.pageBytes/);
    }
    expect((await runJob(reading(bytes))).rows.written).toBe(2000);
  });
});

describe('damaged bytes', () => {
  const readerOf = (...bytes) => new ByteReader(Uint8Array.of(...bytes.flat()));

  test.each([
    ['no miniblocks', [128, 1, 0]],
    ['a negative count of miniblocks', [128, 1, ...MINUS_ONE]],
    ['empty blocks', [0, 4]],
  ])('deltas with %s are refused', (_, start) => {
    const read = () => readValues(readerOf(start, 9, Array(20).fill(0)), 'DELTA_BINARY_PACKED', 9, { type: 'INT32' });
    expect(read).toThrow('impossible size');
  });

  test('a run longer than its page fills only the page', () => {
    expect([...readRuns(readerOf(HUGE, 1), 1, new Uint8Array(2))]).toEqual([1, 1]);
    expect([...readRuns(readerOf(MINUS_ONE, 2), 1, new Uint8Array(2))]).toEqual([0, 1]);
  });

  const zstdRuns = (count) => Array.from({ length: count }, (_, at) => [at === count - 1 ? 3 : 2, 0, 16, 97]).flat();

  test.each([
    ['SNAPPY', 'too few bytes', [1, 0, 97]],
    ['LZ4_RAW', 'too few bytes', [0x10, 97]],
    ['LZ4_RAW', 'a very long match', [0x1f, 97, 1, 0, ...Array(9000).fill(255), 0]],
    ['LZ4', 'a block that ends before it starts', [0, 0, 0, 0, 255, 255, 255, 248, 0, 0]],
    ['ZSTD', 'a frame of 1 GiB', [0x28, 0xb5, 0x2f, 0xfd, 0xa0, 0, 0, 0, 64, ...zstdRuns(1)]],
    ['ZSTD', 'blocks of 1 GiB', [0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, ...zstdRuns(8192)]],
  ])('%s with %s is refused', (codec, _, packed) => {
    expect(() => unpack(Uint8Array.from(packed), 9, codec)).toThrow(/does not unpack|larger than/);
  });

  test("Hadoop's LZ4 blocks, and Zstandard frames that do not state their size, are read", () => {
    const block = [0, 0, 0, 2, 0, 0, 0, 3, 0x20, 97, 98];
    expect(plain(unpack(Uint8Array.of(...block, ...block), 4, 'LZ4'))).toBe('abab');
    const frame = [0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 19, 0, 0, 97];
    expect(plain(unpack(Uint8Array.of(...frame, ...frame), 4, 'ZSTD'))).toBe('aaaa');
  });

  test('a footer with an endless number is refused', async () => {
    const footer = Buffer.alloc(1 << 20, 0xff).fill(0x36, 0, 1);
    const bytes = Buffer.concat([Buffer.from('PAR1'), footer, Buffer.from('\0\0\x10\0PAR1')]);
    expect((await runJob(reading(bytes))).error).toContain('a number has no end');
  });

  test('end in every row or in a message, in a page or in the footer', async () => {
    const files = Object.fromEntries(
      ENCODINGS.map(([type, encoding, valueAt]) => [
        `${type} ${encoding}`,
        fileOf({ type, encoding, data: withNulls(40, valueAt) }),
      ]),
    );
    const columns = "i, 'ë' || i AS s, (i / 4)::DECIMAL(30,2) AS d, make_timestamp(i) AS t, nullif(i % 3, 0) AS n";
    for (const [at, codec] of ['uncompressed', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4_raw'].entries()) {
      const options = `COMPRESSION ${codec}, PARQUET_VERSION V${1 + (at % 2)}`;
      files[codec] = await parquetOf(`SELECT ${columns} FROM range(40) t(i)`, options);
    }
    await fuzz(files, [[0], [0xff], [0x80], HUGE, MINUS_ONE, Array(12).fill(0xff)], 400, async (bytes) => {
      const { error, rows } = await runJob(reading(bytes));
      if (error) expect(error).toMatch(/^in\.parquet/);
      else expect(rows.written).toBe(40);
    });
  });
});
