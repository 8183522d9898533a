import type { Rounding } from '../../columns/column';
import { BadValue } from '../../columns/row-errors';
import {
  compareDecimals,
  type Decimal,
  decimalText,
  fromDigits,
  parseDecimal,
  toDouble,
  withoutTrailingZeros,
} from './decimal';

/** Enough of a double's exact digits to tell on which side of its shortest text it lies. */
const EXACT_DIGITS = 100;

/**
 * Keeps at most `decimals` decimals; fewer than none rounds to tens, hundreds and so on. The sign stays, even on zero.
 * When `value` is a double's shortest text, its exact binary value decides what looks like a tie.
 */
export function round(value: Decimal, decimals: number, rounding: Rounding, isDouble: boolean): Decimal {
  const { negative, whole, fraction } = value;
  if (fraction.length <= decimals) return value;
  const digits = whole + fraction;
  const kept = digits.slice(0, whole.length + decimals);
  const dropped = withoutTrailingZeros(digits.slice(kept.length));
  const away = dropped !== '' && roundsAway();
  const result = away ? String(BigInt(kept) + 1n) : kept;
  return fromDigits(negative, result, result.length - decimals);

  function roundsAway(): boolean {
    if (rounding === 'unnecessary') {
      const reason = `${decimalText(value)} would lose digits, which rounding: unnecessary forbids; set another rounding`;
      throw new BadValue('loses-precision', reason);
    }
    if (rounding === 'up' || rounding === 'down') return rounding === 'up';
    if (rounding === 'ceiling' || rounding === 'floor') return negative === (rounding === 'floor');
    if (dropped !== '5') return dropped > '5';
    const lean = isDouble ? compareDecimals(parseDecimal(toDouble(value).toPrecision(EXACT_DIGITS)), value) : 0;
    if (lean !== 0) return negative === lean < 0;
    return rounding === 'half_even' ? /[13579]$/.test(kept) : rounding === 'half_up';
  }
}
