import { Batch } from '../../columns/batch';
import { DataError, quote } from '../../columns/errors';
import { type RowList, Vector } from '../../columns/vector';
import type { Address, Block, Heap } from '../../kernels/heap';
import { KeyIndex, ordinals } from '../../values/key-index';
import { encodeKeys } from '../../values/keys';
import { type KeyColumn, keyParts, showValues } from '../key-columns';
import { type RecordList, RunBuffer } from '../spill/run-buffer';
import type { Table } from '../table';

export interface IndexOptions {
  /** The table's columns. With `asOf`, the last one is the date or number. */
  readonly keys: readonly KeyColumn[];
  readonly asOf: boolean;
  /** There is one key, whose values are equal just when their bytes are, so it needs no encoding. */
  readonly bytesAreKeys: boolean;
  readonly duplicates: 'fail' | 'first' | 'last' | 'all';
}

/** The most that a key's record takes in a `RunBuffer`, beside the key. */
const SORTED_KEY_OVERHEAD = 41;
const PAIRS_AT_ONCE = 1 << 14;

const indexesOf = new WeakMap<Table, Map<string, TableIndex>>();

/** Finds a table's rows by key. */
export class TableIndex {
  private readonly numbers: KeyIndex;
  /** For each row, the next with its key. */
  private readonly links: Block;
  /** For each key's number, its row. None if the two are always the same. */
  private readonly heads: Block | undefined;
  /** With `asOf`, the keys in order. Each has its number for an origin. */
  private readonly sorted: RecordList | undefined;

  /** Steps with the same keys share an index, as do the files that an input's own step runs on. */
  static of(heap: Heap, table: Table, options: IndexOptions): TableIndex {
    const indexes = indexesOf.get(table) ?? new Map<string, TableIndex>();
    const signature = JSON.stringify(options);
    const index = indexes.get(signature) ?? new TableIndex(heap, table, options);
    indexesOf.set(table, indexes.set(signature, index));
    return index;
  }

  private constructor(
    private readonly heap: Heap,
    private readonly table: Table,
    private readonly options: IndexOptions,
  ) {
    const { count } = table.rows;
    const mark = heap.mark();
    table.addBytes(count * 4);
    this.links = heap.reserve(count * 4);
    this.numbers = new KeyIndex(heap);
    let keyBytes = 0;
    for (const [first, keys] of this.tableKeys()) {
      const before = this.numbers.bytes;
      const numbers = this.numbers.add(keys);
      heap.bytes.copyWithin(this.links.address + first * 4, numbers, numbers + keys.rows * 4);
      table.addBytes(this.numbers.bytes - before);
      if (options.asOf) keyBytes += heap.kernels.totalLength(keys.cells, keys.rows);
    }
    this.sorted = options.asOf ? this.sortKeys(keyBytes) : undefined;
    this.heads = this.chainRows();
    heap.rewind(mark);
  }

  /** For each row, the table's row that `columns` match, or -1. */
  find(batch: Batch, columns: readonly KeyColumn[]): Address {
    const { heap, heads, sorted } = this;
    const keys = this.keysOf(batch, columns);
    const found = sorted ? this.findLatest(sorted, keys, batch, columns.slice(0, -1)) : this.numbers.find(keys);
    if (heads) heap.kernels.takeWords(heads.address, found, batch.rows, -1, found);
    return found;
  }

  /** Pairs each row with every duplicate of what `find` found for it, some at a time. It uses up `found`. */
  *everyMatch(found: Address, rows: number): Generator<{ owners: RowList; matches: Address }> {
    const { heap, links } = this;
    for (let row = 0; row < rows; ) {
      const mark = heap.mark();
      const [owners, matches] = [heap.scratch(PAIRS_AT_ONCE * 4), heap.scratch(PAIRS_AT_ONCE * 4)];
      const count = heap.kernels.followChains(found, row, rows, links.address, PAIRS_AT_ONCE, owners, matches);
      row = heap.result(0);
      yield { owners: { rowNumbers: owners, count }, matches };
      heap.rewind(mark);
    }
  }

  /** A key with a null part is null as a whole. */
  private keysOf(batch: Batch, columns: readonly KeyColumn[]): Vector {
    if (this.options.bytesAreKeys) return batch.vector((columns[0] as KeyColumn).index);
    const parts = keyParts(columns, batch);
    const keys = encodeKeys(parts);
    for (const { vector } of parts) this.heap.kernels.spreadNulls(vector.cells, batch.rows, keys.cells);
    return keys;
  }

  private get keyWidth(): number {
    return Math.max(...this.options.keys.map(({ index }) => index)) + 1;
  }

  private *tableKeys(): Generator<[first: number, keys: Vector]> {
    for (const [first, batch] of this.table.rows.batches(this.keyWidth))
      yield [first, this.keysOf(batch, this.options.keys)];
  }

  /** `links` must still hold the rows' key numbers. */
  private sortKeys(keyBytes: number): RecordList {
    const { heap, table } = this;
    const bytes = keyBytes + (table.rows.count + 1) * SORTED_KEY_OVERHEAD;
    table.addBytes(bytes);
    const buffer = new RunBuffer(heap, bytes);
    for (const [first, keys] of this.tableKeys()) {
      const origins = ordinals(heap, keys.rows, { words: this.links.address + first * 4 }).start(0);
      buffer.fill([keys.cells], new Batch(heap, keys.rows, [], origins), 0);
    }
    return buffer.takeSorted();
  }

  private findLatest({ table, count }: RecordList, keys: Vector, batch: Batch, by: readonly KeyColumn[]): Address {
    const { heap, rows } = batch;
    const prefixes = by.length > 0 ? encodeKeys(keyParts(by, batch)) : Vector.repeat(heap, rows, null);
    const found = heap.scratch(rows * 4);
    heap.kernels.findLatest(table, count, keys.cells, prefixes.cells, rows, found);
    return found;
  }

  /** Turns the key numbers in `links` into chains, and gives their heads. */
  private chainRows(): Block | undefined {
    const { heap, table, numbers, links } = this;
    const { duplicates } = this.options;
    const { count } = table.rows;
    const nullKey = heap.word(numbers.find(Vector.repeat(heap, 1, null)), 0);
    if (numbers.count === count && nullKey < 0) {
      heap.bytes.fill(0xff, links.address, links.address + count * 4);
      return undefined;
    }
    table.addBytes(numbers.count * 4);
    const heads = heap.reserve(numbers.count * 4);
    const backwards = duplicates === 'last';
    const repeats = heap.kernels.chainRows(links.address, count, heads.address, numbers.count, nullKey, backwards);
    if (repeats > 0 && duplicates === 'fail') throw this.duplicateError();
    return heads;
  }

  private duplicateError(): DataError {
    const { heap, table, links } = this;
    let row = 0;
    while (heap.word(links.address, row) < 0) row++;
    const rowNumbers = heap.scratchWords([row, heap.word(links.address, row)]);
    const both = table.rows.take({ rowNumbers, count: 2 }, this.keyWidth);
    const [first, second] = [both.origin(0), both.origin(1)];
    const other = `line ${first.line}${first.file === second.file ? '' : ` of ${table.pathOf(first.file)}`}`;
    const cause = `${showValues(this.options.keys, both, 1)} both here and in ${other}, so the table ${quote(table.name)} has that key twice`;
    const reason = `${cause}; remove one, or set duplicates to first, last or all`;
    return new DataError('duplicate-row', reason, { path: table.pathOf(second.file), line: second.line });
  }
}
