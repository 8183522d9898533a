// What aggregates keep for each group. A result is a value of the kind that was added, so results can be added in turn.

import type { ColumnType } from '../../columns/column';
import { Vector } from '../../columns/vector';
import type { Address, Block, Heap } from '../../kernels/heap';
import { encodeKeys } from '../../values/keys';
import { addDecimals, type Decimal, decimalText, parseDecimal, ZERO } from '../../values/numbers/decimal';
import { EXACT_DOUBLES } from '../../values/numbers/exact-doubles';
import { NUMBER_BYTES, packed, spelled } from '../packed-numbers';
import type { AccumulatorKind } from './functions';

/** Groups are numbered from 0, without gaps. */
export interface Accumulator {
  /** The memory in use. */
  readonly bytes: number;
  /**
   * `groups` has each row's group, below `groupCount`. If `running`, it returns each
   * row's result so far; the groups must then ascend, and all but group 0 be new.
   */
  add(values: Vector, groups: Address, groupCount: number, running?: boolean): Vector | undefined;
  /** Valid until the next `add` or `clear`. */
  results(first: number, count: number): Vector;
  clear(): void;
  release(): void;
}

const STATE_BYTES = 16;

/** Sixteen bytes for each group, which start as zeros. */
class States {
  count = 0;
  private block: Block;

  constructor(private readonly heap: Heap) {
    this.block = heap.reserve(0);
  }

  get bytes(): number {
    return this.count * STATE_BYTES;
  }

  /** The address of the first, once there are so many. */
  upTo(count: number): Address {
    if (count > this.count) {
      this.block = this.heap.enlarge(this.block, count * STATE_BYTES, this.bytes);
      this.heap.bytes.fill(0, this.block.address + this.bytes, this.block.address + count * STATE_BYTES);
      this.count = count;
    }
    return this.block.address;
  }

  release(): void {
    this.heap.release(this.block);
  }
}

/** How a total is kept in JavaScript. */
interface Arithmetic<T> {
  read(text: string): T;
  add(a: T, b: T): T;
  write(total: T): string;
}

const DECIMALS: Arithmetic<Decimal> = { read: parseDecimal, add: addDecimals, write: decimalText };

/** The words of the kernels' `Total`, and the status of one that has outgrown it. */
const STATUS = 3;
const OUTGROWN = 2;
/** About what such a total takes. */
const LARGE_TOTAL_BYTES = 160;

/** Exact totals: in a kernel while they fit 64 bits, and in JavaScript past that or for doubles. */
class Totals<T> implements Accumulator {
  private readonly states: States;
  private readonly large = new Map<number, T>();

  constructor(
    private readonly heap: Heap,
    private readonly arithmetic: Arithmetic<T>,
    private readonly usesKernel: boolean,
  ) {
    this.states = new States(heap);
  }

  get bytes(): number {
    return this.states.bytes + this.large.size * LARGE_TOTAL_BYTES;
  }

  add(values: Vector, groups: Address, groupCount: number, running?: boolean): Vector | undefined {
    const { heap, arithmetic, large } = this;
    const { rows, cells } = this.usesKernel ? packed(values) : values;
    const states = this.states.upTo(groupCount);
    const soFar = running ? Vector.allocate(heap, rows) : undefined;
    const room = running ? heap.scratch(rows * NUMBER_BYTES) : 0;
    const runFrom = (row: number) => {
      heap.kernels.setTextEnd(room + row * NUMBER_BYTES);
      return this.usesKernel ? heap.kernels.addToTotals(states, groups, cells, row, rows, soFar?.cells ?? 0) : row;
    };
    for (let row = runFrom(0); row < rows; row = runFrom(row + 1)) {
      const group = heap.word(groups, row);
      let total = large.get(group) ?? this.outgrow(group);
      if (!values.isNull(row)) {
        const value = arithmetic.read(values.text(row));
        total = total === undefined ? value : arithmetic.add(total, value);
        large.set(group, total);
      }
      soFar?.set(row, total === undefined ? null : arithmetic.write(total));
    }
    return soFar && spelled(soFar);
  }

  results(first: number, count: number): Vector {
    const { heap, large } = this;
    const totals = Vector.allocate(heap, count);
    const states = this.states.upTo(first + count);
    heap.kernels.setTextEnd(heap.scratch(count * NUMBER_BYTES));
    heap.kernels.takeTotals(states, first, count, totals.cells);
    for (let row = 0; row < count && large.size > 0; row++) {
      const total = large.get(first + row);
      if (total !== undefined) totals.set(row, this.arithmetic.write(total));
    }
    return spelled(totals);
  }

  clear(): void {
    this.states.count = 0;
    this.large.clear();
  }

  release(): void {
    this.states.release();
  }

  /** Takes a group's total over from the kernel. */
  private outgrow(group: number): T | undefined {
    if (!this.usesKernel) return undefined;
    const small = this.results(group, 1);
    this.heap.setWord(this.states.upTo(0) + group * STATE_BYTES, STATUS, OUTGROWN);
    return small.isNull(0) ? undefined : this.arithmetic.read(small.text(0));
  }
}

// The bits of `chooseValues`: for which keys a row takes the place of the one that is kept.
export const IF_LESS = 1;
export const IF_EQUAL = 2;
export const IF_GREATER = 4;

const MIN_CHUNK_BYTES = 1 << 10;
const MAX_CHUNK_BYTES = 1 << 20;
/** Past this many groups, their states no longer fit the processor's cache. */
const PREFETCH_GROUPS = 1 << 15;

/** One value for each group, chosen by a key. */
export class Choices implements Accumulator {
  private readonly states: States;
  private readonly chunks: Block[] = [];
  private chunkBytes = 0;
  private free: [start: Address, end: Address] = [0, 0];

  constructor(
    private readonly heap: Heap,
    private readonly replaces: number,
    /** That of the values, if they are their own keys. */
    private readonly keyType?: ColumnType,
  ) {
    this.states = new States(heap);
  }

  get bytes(): number {
    return this.states.bytes + this.chunkBytes;
  }

  add(values: Vector, groups: Address, groupCount: number, running?: boolean): Vector | undefined {
    const { heap, keyType: type } = this;
    const open = running ? this.results(0, 1) : undefined;
    const before = open?.copyTo(heap.scratch(open.copyBytes));
    const keys = type && (type === 'string' ? values : encodeKeys([{ vector: values, type }]));
    const chosen = this.choose(values, keys, groups, groupCount);
    if (!before) return undefined;
    heap.kernels.fillDown(chosen.cells, groups, values.rows, before.cells, chosen.cells);
    return chosen;
  }

  /** Returns each value that was kept, even if only for a time, and null for the others. */
  choose(values: Vector, keys: Vector | undefined, groups: Address, groupCount: number): Vector {
    const { heap, replaces } = this;
    const { rows, cells } = values;
    const [states, chosen] = [this.states.upTo(groupCount), Vector.allocate(heap, rows)];
    for (let row = 0; ; ) {
      const arena = heap.scratchWords([...this.free, Number(groupCount > PREFETCH_GROUPS)]);
      row = heap.kernels.chooseValues(
        states,
        groups,
        cells,
        keys?.cells ?? 0,
        replaces,
        arena,
        row,
        rows,
        chosen.cells,
      );
      this.free[0] = heap.word(arena, 0);
      if (row === rows) return chosen;
      const needed = 2 * (values.length(row) + (keys?.length(row) ?? 0) + STATE_BYTES);
      const chunk = heap.reserve(Math.max(needed, MIN_CHUNK_BYTES, Math.min(this.chunkBytes, MAX_CHUNK_BYTES)));
      this.chunks.push(chunk);
      this.chunkBytes += chunk.size;
      this.free = [chunk.address, chunk.address + chunk.size];
    }
  }

  results(first: number, count: number): Vector {
    const values = Vector.allocate(this.heap, count);
    this.heap.kernels.takeChoices(this.states.upTo(first + count), first, count, values.cells);
    return values;
  }

  clear(): void {
    for (const chunk of this.chunks.splice(0)) this.heap.release(chunk);
    this.states.count = this.chunkBytes = 0;
    this.free = [0, 0];
  }

  release(): void {
    this.clear();
    this.states.release();
  }
}

/** The least or greatest integer or decimal. It makes keys for only the few rows that may be it. */
class ExtremeNumbers extends Choices {
  private readonly bounds: States;

  constructor(
    heap: Heap,
    private readonly sign: 1 | -1,
  ) {
    super(heap, sign > 0 ? IF_GREATER : IF_LESS, 'decimal');
    this.bounds = new States(heap);
  }

  override get bytes(): number {
    return super.bytes + this.bounds.bytes;
  }

  override add(values: Vector, groups: Address, groupCount: number, running?: boolean): Vector | undefined {
    if (running) return super.add(values, groups, groupCount, running);
    const { heap, rows, cells } = packed(values);
    const [contenders, theirGroups] = [heap.scratch(rows * 4), heap.scratch(rows * 4)];
    const count = heap.kernels.listContenders(this.bounds.upTo(groupCount), groups, cells, rows, this.sign, contenders);
    heap.kernels.takeWords(groups, contenders, count, 0, theirGroups);
    return super.add(values.take(contenders, count), theirGroups, groupCount);
  }

  override clear(): void {
    super.clear();
    this.bounds.count = 0;
  }

  override release(): void {
    super.release();
    this.bounds.release();
  }
}

export function startAccumulator(heap: Heap, kind: AccumulatorKind, type: ColumnType): Accumulator {
  if (kind === 'sum')
    return type === 'number' ? new Totals(heap, EXACT_DOUBLES, false) : new Totals(heap, DECIMALS, true);
  if (kind === 'first' || kind === 'last') return new Choices(heap, kind === 'last' ? IF_EQUAL : 0);
  if (type === 'integer' || type === 'decimal') return new ExtremeNumbers(heap, kind === 'min' ? -1 : 1);
  return new Choices(heap, kind === 'min' ? IF_LESS : IF_GREATER, type);
}

/** The exact total of some rows of an integer or decimal column, at the largest of their scales. */
export function sum(values: Vector, from = 0, to = values.rows): Decimal {
  const { heap } = values;
  const mark = heap.mark();
  const totals = startAccumulator(heap, 'sum', 'decimal');
  totals.add(values.slice(from, to), oneGroup(heap, to - from), 1);
  const total = totals.results(0, 1).text(0);
  totals.release();
  heap.rewind(mark);
  return total ? parseDecimal(total) : ZERO;
}

/** Puts every row in group 0. */
export function oneGroup(heap: Heap, rows: number): Address {
  const groups = heap.scratch(rows * 4);
  heap.bytes.fill(0, groups, groups + rows * 4);
  return groups;
}
