// Exact numbers, held as their digits: masks move, cut and copy digits, and seldom do arithmetic.
import { quote } from '../../columns/errors';
import { BadValue } from '../../columns/row-errors';

export interface Decimal {
  readonly negative: boolean;
  /** The digits before the point, with no leading zero: none at all below 1. */
  readonly whole: string;
  /** The digits after the point. Trailing zeros count, as the scale. */
  readonly fraction: string;
}

export const ZERO: Decimal = { negative: false, whole: '', fraction: '' };

/** Past these, a few bytes such as `1e999999999` would take all the memory or time there is. */
export const MAX_DIGITS = 10_000;
export const MAX_EXPONENT = 1000;

export const withoutLeadingZeros = (digits: string): string => digits.replace(/^0+/, '');

export function withoutTrailingZeros(digits: string): string {
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end);
}

export const allZeros = (digits: string): boolean => !/[1-9]/.test(digits);

/** The number whose point stands after `point` of the digits, which may be outside them. */
export function fromDigits(negative: boolean, digits: string, point: number): Decimal {
  if (point <= 0) return { negative, whole: '', fraction: '0'.repeat(-point) + digits };
  const whole = withoutLeadingZeros(digits.slice(0, point).padEnd(point, '0'));
  return { negative, whole, fraction: digits.slice(point) };
}

/** Multiplies by a power of ten. */
export function shift(value: Decimal, places: number): Decimal {
  return places === 0 ? value : fromDigits(value.negative, value.whole + value.fraction, value.whole.length + places);
}

/** Reads the canonical text of any numeric type, a double's exponent form included. */
export function parseDecimal(text: string): Decimal {
  const [, sign, whole, fraction = '', exponent = 0] = /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/.exec(text) ?? [];
  if (whole === undefined || Math.abs(Number(exponent)) > MAX_EXPONENT) {
    throw new BadValue('bad-value', `${quote(text)} is not a finite number; filter such rows out first`);
  }
  return fromDigits(sign === '-', whole + fraction, whole.length + Number(exponent));
}

/** The canonical text of a decimal, in which zero has no sign. */
export function decimalText({ negative, whole, fraction }: Decimal): string {
  const sign = negative && (whole !== '' || !allZeros(fraction)) ? '-' : '';
  return `${sign}${whole || '0'}${fraction && '.'}${fraction}`;
}

/** The nearest double. */
export const toDouble = ({ negative, whole, fraction }: Decimal): number =>
  Number(`${negative ? '-' : ''}0${whole}.${fraction}`);

export const doubleText = (double: number): string => (Object.is(double, -0) ? '-0' : String(double));

/** The number `units` / 10^`scale`. */
export function fromUnits(units: bigint, scale: number): Decimal {
  const digits = String(units < 0n ? -units : units);
  return fromDigits(units < 0n, digits, digits.length - scale);
}

export function unitsOf({ negative, whole, fraction }: Decimal, scale: number): bigint {
  const size = BigInt(whole + fraction.padEnd(scale, '0'));
  return negative ? -size : size;
}

/** The sum has the larger of the two scales. */
export function addDecimals(a: Decimal, b: Decimal): Decimal {
  const scale = Math.max(a.fraction.length, b.fraction.length);
  return fromUnits(unitsOf(a, scale) + unitsOf(b, scale), scale);
}

/** By value, whatever the scales. */
export function compareDecimals(a: Decimal, b: Decimal): number {
  const scale = Math.max(a.fraction.length, b.fraction.length);
  return Math.sign(Number(unitsOf(a, scale) - unitsOf(b, scale)));
}
