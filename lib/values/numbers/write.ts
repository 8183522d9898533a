import type { Column, Rounding } from '../../columns/column';
import { quote } from '../../columns/errors';
import { BadValue } from '../../columns/row-errors';
import {
  compareDecimals,
  type Decimal,
  doubleText,
  parseDecimal,
  shift,
  toDouble,
  withoutLeadingZeros,
  withoutTrailingZeros,
} from './decimal';
import { type NumberMask, numberMasks } from './mask';
import { punch } from './overpunch';
import { round } from './rounding';

/** A field entry's own length and precision, for a number with no mask. */
export interface Shape {
  /** Zero-fills to this many digits in all. */
  readonly digits?: number;
  /** Rounds or fills to this many decimals. */
  readonly decimals?: number;
}

/** All that decides how a column's numbers are written. */
export interface NumberLayout extends NumberMask {
  /** Zeros in front bring the digits on both sides of the point up to this many. */
  readonly minDigits: number;
  /** Trailing zeros stay, since nothing says how many decimals to show. */
  readonly keepsScale: boolean;
  /** This many decimals are written, with no point before them. */
  readonly impliedDecimals: number;
  /** Unset when no digit may be lost. */
  readonly rounding?: Rounding;
}

export function numberLayout(column: Column, shape: Shape = {}): NumberLayout {
  const [mask] = numberMasks(column);
  const plain = mask.source === undefined;
  const { digits = 0, decimals } = plain ? shape : {};
  const { impliedDecimals = 0, rounding = 'half_even' } = column;
  const layout = {
    ...mask,
    minFraction: decimals ?? mask.minFraction,
    maxFraction: decimals ?? mask.maxFraction,
    minDigits: digits,
    keepsScale: plain && decimals === undefined,
    impliedDecimals,
    rounding: (plain ? decimals !== undefined : column.mayRound) ? rounding : undefined,
  };
  if (impliedDecimals === 0) return layout;
  // A point in the mask marks where the implied one stands.
  const minWhole = Math.max(1, mask.minWhole + (!plain && mask.maxFraction > 0 ? impliedDecimals : 0));
  const maxFraction = Math.min(decimals ?? impliedDecimals, impliedDecimals);
  return { ...layout, minWhole, minFraction: 0, maxFraction, groupSize: 0, alwaysPoint: false };
}

/** Only the decimal symbol can differ from the canonical text. */
export const keepsDigits = (layout: NumberLayout): boolean =>
  layout.keepsScale &&
  layout.sign === 'leading' &&
  layout.minDigits === 0 &&
  layout.groupSize === 0 &&
  layout.impliedDecimals === 0;

/** A number's canonical text to its text under a layout. */
export function numberWriter(layout: NumberLayout, isDouble: boolean): (value: string) => string {
  if (keepsDigits(layout)) return (value) => value.replace('.', () => layout.decimal);
  const { scale, exponentDigits, maxWhole, maxFraction, rounding } = layout;
  return (value) => {
    // Java multiplies the double, and rounds the product.
    const exact = isDouble ? parseDecimal(doubleText(Number(value) * 10 ** scale)) : shift(parseDecimal(value), scale);
    const decimals = exponentDigits > 0 ? maxWhole + maxFraction - magnitude(exact) : maxFraction;
    const shown = round(exact, decimals, rounding ?? 'half_even', isDouble);
    const { prefix, suffix } = shown.negative ? layout.negative : layout.positive;
    const digits = exponentDigits > 0 ? scientific(shown, layout) : positional(shown, layout);
    const text = prefix + (layout.sign === 'overpunch' ? punch(digits, shown.negative) : digits) + suffix;
    if (rounding || shown === exact || compareDecimals(shown, exact) === 0) return text;
    if (isDouble && toDouble(shown) / 10 ** scale === Number(value)) return text;
    throw lostDigits(value, text, layout);
  };
}

function lostDigits(value: string, text: string, { source = '', impliedDecimals }: NumberLayout): BadValue {
  const cause =
    impliedDecimals > 0
      ? `has digits beyond impliedDecimals: ${impliedDecimals}`
      : `would be written as ${quote(text)} by the mask it was read with, ${quote(source)}`;
  const hint =
    impliedDecimals > 0
      ? 'raise it, or give a precision or a format for writing'
      : 'widen that mask, or give a format for writing';
  return new BadValue('loses-precision', `${value} ${cause}; ${hint}, which may round`);
}

/** How many places the point stands after the first digit that is not zero. */
function magnitude({ whole, fraction }: Decimal): number {
  return whole.length || withoutLeadingZeros(fraction).length - fraction.length;
}

function positional(value: Decimal, layout: NumberLayout): string {
  const { whole, fraction } = shift(value, layout.impliedDecimals);
  const decimals = layout.keepsScale ? fraction : withoutTrailingZeros(fraction).padEnd(layout.minFraction, '0');
  const width = Math.max(layout.minWhole, layout.minDigits - decimals.length, decimals === '' ? 1 : 0);
  const point = decimals !== '' || layout.alwaysPoint ? layout.decimal : '';
  return inGroups(whole.padStart(width, '0'), layout) + point + decimals;
}

function inGroups(digits: string, { groupSize, group }: NumberLayout): string {
  if (groupSize === 0) return digits;
  let text = digits.slice(0, digits.length % groupSize || groupSize);
  for (let at = text.length; at < digits.length; at += groupSize) text += group + digits.slice(at, at + groupSize);
  return text;
}

function scientific(value: Decimal, layout: NumberLayout): string {
  const { minWhole, maxWhole, minFraction } = layout;
  const significant = withoutTrailingZeros(withoutLeadingZeros(value.whole + value.fraction));
  const engineering = maxWhole > 1 && maxWhole > minWhole;
  let wholeDigits = engineering ? 1 : minWhole;
  let exponent = 0;
  if (significant !== '') {
    const point = magnitude(value);
    exponent = engineering ? Math.floor((point - 1) / maxWhole) * maxWhole : point - minWhole;
    wholeDigits = point - exponent;
  }
  const digits = significant.padEnd(Math.max(minWhole + minFraction, wholeDigits, 1), '0');
  const point = digits.length > wholeDigits || layout.alwaysPoint ? layout.decimal : '';
  const power = (exponent < 0 ? '-' : '') + String(Math.abs(exponent)).padStart(layout.exponentDigits, '0');
  return `${digits.slice(0, wholeDigits)}${point}${digits.slice(wholeDigits)}E${power}`;
}
