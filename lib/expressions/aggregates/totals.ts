import type { ColumnType } from '../../columns/column';
import { Vector } from '../../columns/vector';
import type { Address, Heap } from '../../kernels/heap';
import { addDecimals, type Decimal, decimalText, parseDecimal, ZERO } from '../../values/numbers/decimal';
import { EXACT_DOUBLES } from '../../values/numbers/exact-doubles';
import { NUMBER_BYTES, packed, spelled } from '../packed-numbers';
import { type Accumulator, oneGroup, STATE_BYTES, States } from './accumulator';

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

export const startTotals = (heap: Heap, type: ColumnType): Accumulator =>
  type === 'number' ? new Totals(heap, EXACT_DOUBLES, false) : new Totals(heap, DECIMALS, true);

/** The exact total of some rows of an integer or decimal column, at the largest of their scales. */
export function sum(values: Vector, from = 0, to = values.rows): Decimal {
  const { heap } = values;
  const mark = heap.mark();
  const totals = startTotals(heap, 'decimal');
  totals.add(values.slice(from, to), oneGroup(heap, to - from), 1);
  const total = totals.results(0, 1).text(0);
  totals.release();
  heap.rewind(mark);
  return total ? parseDecimal(total) : ZERO;
}
