// Arithmetic and rounding. Integers and decimals are exact; an operand of type `number` makes a double.

import type { ColumnType } from '../columns/column';
import { quote } from '../columns/errors';
import { BadValue } from '../columns/row-errors';
import type { Vector } from '../columns/vector';
import {
  type Decimal,
  decimalText,
  doubleText,
  fromUnits,
  MAX_DIGITS,
  parseDecimal,
  shift,
  unitsOf,
  withoutTrailingZeros,
} from '../values/numbers/decimal';
import { asInteger } from '../values/numbers/read';
import { round } from '../values/numbers/rounding';
import { compare } from './compare';
import { choose } from './logic';
import { NUMBER_BYTES } from './packed-numbers';
import { type RowWise, rowWise } from './row-wise';
import { integerTerm, shared, type Term, typed } from './term';
import { requireNumber, requireType, unify } from './types';

/** In the order of the `calculate` kernel. Those from `half_up` on round a value to some decimals. */
const OPERATIONS = ['+', '-', '*', '/', '%', 'half_up', 'half_even', 'floor', 'ceiling', 'down'] as const;

type Operation = (typeof OPERATIONS)[number];
export type ArithmeticOperator = Extract<Operation, '+' | '-' | '*' | '/' | '%'>;
export type RoundingMode = Exclude<Operation, ArithmeticOperator>;

const QUOTIENT_DECIMALS = 18;
const MAX_ROUNDED_DECIMALS = 1000;

const divisionByZero = (dividend: string) =>
  new BadValue('division-by-zero', `${dividend} is divided by zero`, 'write nullif(divisor, 0) to get null instead');

const overflow = (what: string, hint: string) => new BadValue('overflow', `${what} overflows`, hint);

function exactly(operator: ArithmeticOperator, left: Decimal, right: Decimal): Decimal {
  if (operator === '*') {
    const [a, b] = [left.fraction.length, right.fraction.length];
    return fromUnits(unitsOf(left, a) * unitsOf(right, b), a + b);
  }
  const scale = Math.max(left.fraction.length, right.fraction.length);
  const [a, b] = [unitsOf(left, scale), unitsOf(right, scale)];
  if (operator === '+' || operator === '-') return fromUnits(operator === '+' ? a + b : a - b, scale);
  if (b === 0n) throw divisionByZero(decimalText(left));
  if (operator === '%') return fromUnits(a % b, scale);
  // One more decimal, and then one that tells whether anything is left, are all that rounding needs.
  const dividend = a * 10n ** BigInt(QUOTIENT_DECIMALS + 1);
  const rest = dividend % b === 0n ? 0n : a < 0n !== b < 0n ? -1n : 1n;
  const quotient = round(
    fromUnits((dividend / b) * 10n + rest, QUOTIENT_DECIMALS + 2),
    QUOTIENT_DECIMALS,
    'half_even',
    false,
  );
  return { ...quotient, fraction: withoutTrailingZeros(quotient.fraction) };
}

export function checkedExact(value: Decimal, type: ColumnType, what: () => string): string {
  if (value.whole.length + value.fraction.length > MAX_DIGITS)
    throw overflow(what(), `a decimal has at most ${MAX_DIGITS} digits`);
  const text = type === 'integer' ? asInteger(value) : decimalText(value);
  if (typeof text === 'string') return text;
  throw overflow(what(), 'an integer has 64 bits, so use CAST(… AS decimal) first');
}

export function checkedDouble(value: number, what: () => string): string {
  if (Number.isFinite(value)) return doubleText(value);
  throw overflow(what(), 'a number must be finite, so use decimals');
}

const kernelFor =
  (operation: Operation): RowWise<string[]>['kernel'] =>
  ([left, right], { heap, rows, cells }) => {
    let textEnd = heap.scratch(rows * NUMBER_BYTES);
    return (row) => {
      heap.kernels.setTextEnd(textEnd);
      const next = heap.kernels.calculate(
        OPERATIONS.indexOf(operation),
        (left as Vector).cells,
        (right as Vector).cells,
        row,
        rows,
        cells,
      );
      textEnd += (next - row) * NUMBER_BYTES;
      return next;
    };
  };

const DOUBLE_OPERATORS: Record<ArithmeticOperator, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
};

export function calculate(operator: ArithmeticOperator, left: Term, right: Term): Term {
  const args = unify([requireNumber(left, operator), requireNumber(right, operator)] as const, operator);
  const { type } = args[0].column;
  const shown = (a: string, b: string) => () => `${quote(a).slice(1, -1)} ${operator} ${quote(b).slice(1, -1)}`;
  if (type === 'number') {
    return rowWise(typed(type), args, {
      compute([a = '', b = '']) {
        if ((operator === '/' || operator === '%') && Number(b) === 0) throw divisionByZero(a);
        return checkedDouble(DOUBLE_OPERATORS[operator](Number(a), Number(b)), shown(a, b));
      },
    });
  }
  const result = operator === '/' ? 'decimal' : type;
  return rowWise(typed(result), args, {
    compute: ([a = '', b = '']) =>
      checkedExact(exactly(operator, parseDecimal(a), parseDecimal(b)), result, shown(a, b)),
    kernel: kernelFor(operator),
  });
}

/** Multiplying keeps a decimal's scale, and gives a double's zero its sign. */
export const negate = (term: Term): Term => calculate('*', requireNumber(term, '-'), integerTerm(-1));

const awayFromZero = (x: number) => Math.sign(x) * Math.round(Math.abs(x));

const DOUBLE_ROUNDINGS: Record<RoundingMode, (x: number) => number> = {
  half_up: awayFromZero,
  half_even: (x) => (Math.abs(x % 1) === 0.5 ? 2 * awayFromZero(x / 2) : awayFromZero(x)),
  floor: Math.floor,
  ceiling: Math.ceil,
  down: Math.trunc,
};

/** A decimal gets just so many decimals. Fewer than none round to tens, hundreds and so on. */
export function rounded(mode: RoundingMode, value: Term, decimals: Term, what: string): Term {
  const args = [requireNumber(value, what), requireType(decimals, 'integer', what)] as const;
  const { type } = args[0].column;
  const shown = (x: string) => () => `${what} of ${x}`;
  if (type === 'number') {
    return rowWise(typed(type), args, {
      compute([x = '', places = '']) {
        const factor = Number(`1e${Math.abs(Number(places))}`);
        if (places.startsWith('-')) {
          return checkedDouble(
            Number.isFinite(factor) ? DOUBLE_ROUNDINGS[mode](Number(x) / factor) * factor : 0,
            shown(x),
          );
        }
        const result = DOUBLE_ROUNDINGS[mode](Number(x) * factor) / factor;
        return checkedDouble(Number.isFinite(result) ? result : Number(x), shown(x));
      },
    });
  }
  // An integer never gains decimals.
  const atMostZero = (given: Term) => choose([compare('>', given, integerTerm(0))], [integerTerm(0), given]);
  return rowWise(typed(type), [args[0], type === 'integer' ? shared(args[1], atMostZero) : args[1]], {
    compute([x = '', given = '']) {
      const count = Number(given);
      if (Math.abs(count) > MAX_ROUNDED_DECIMALS)
        throw new BadValue('bad-value', `${what} takes at most ${MAX_ROUNDED_DECIMALS} decimals, not ${given}`);
      const exact = shift(parseDecimal(x), count);
      const whole = unitsOf(round(exact, 0, mode, false), 0);
      return checkedExact(
        count < 0 ? fromUnits(whole * 10n ** BigInt(-count), 0) : fromUnits(whole, count),
        type,
        shown(x),
      );
    },
    kernel: kernelFor(mode),
  });
}
