// Exact arithmetic on integers and decimals. It stops at a row that needs more than 64 bits, or that is a bad row.
import { cellAt, lengthOf, setCell } from '../cell';
import {
  canShift,
  MAX_DIGITS,
  MAX_SCALE,
  pack,
  powerOfTen,
  productFits,
  scale,
  scaleOf,
  spell,
  TAG,
  units,
  unitsOf,
  unpack,
  wordOf,
} from './packed';

// In the order of `OPERATIONS` in lib/expressions/arithmetic.ts. Those from HALF_UP on round `a` to `b` decimals.
const ADD = 0;
const SUBTRACT = 1;
const MULTIPLY = 2;
const DIVIDE = 3;
const HALF_UP = 5;
const HALF_EVEN = 6;
const FLOOR = 7;
const CEILING = 8;

/** Returns the first row left undone. */
export function calculate(operation: i32, left: usize, right: usize, row: i32, rows: i32, out: usize): i32 {
  for (; row < rows; row++) {
    if (operation === MULTIPLY) row = multiplySmall(left, right, row, rows, out);
    else if (operation === HALF_UP) row = roundSmall(left, right, row, rows, out);
    else if (operation <= SUBTRACT) row = addSmall(left, right, operation === ADD ? 1 : -1, row, rows, out);
    if (row === rows) break;
    const result = cellAt(out, row);
    if (lengthOf(cellAt(left, row)) === 0 || lengthOf(cellAt(right, row)) === 0) {
      setCell(result, 0, 0);
      continue;
    }
    if (!inline.always(unpack(cellAt(right, row), MAX_SCALE))) break;
    const b = units;
    const bScale = scale;
    if (operation >= HALF_UP && <u64>b > <u64>MAX_DIGITS) break;
    if (!inline.always(unpack(cellAt(left, row), operation >= HALF_UP ? <i32>b + 1 : MAX_SCALE))) break;
    if (operation === MULTIPLY) {
      if (!productFits(units, b) || scale + bScale > MAX_SCALE) break;
      inline.always(pack(result, units * b, scale + bScale));
    } else if (operation >= HALF_UP) {
      if (!round(operation, units, scale, <i32>b, result)) break;
    } else if (!atOneScale(operation, units, scale, b, bScale, result)) break;
  }
  return row;
}

// The common rows, in loops that call nothing. Each returns the first row that is null, or not small.

function multiplySmall(left: usize, right: usize, row: i32, rows: i32, out: usize): i32 {
  for (; row < rows; row++) {
    const a = load<u64>(cellAt(left, row));
    const b = load<u64>(cellAt(right, row));
    const decimals = scaleOf(a) + scaleOf(b);
    if (!(a & b & TAG) || abs(<f64>unitsOf(a) * <f64>unitsOf(b)) >= 1.8e16 || decimals > MAX_SCALE) break;
    store<u64>(cellAt(out, row), wordOf(unitsOf(a) * unitsOf(b), decimals));
  }
  return row;
}

function addSmall(left: usize, right: usize, sign: i64, row: i32, rows: i32, out: usize): i32 {
  for (; row < rows; row++) {
    const a = load<u64>(cellAt(left, row));
    const b = load<u64>(cellAt(right, row));
    const total = unitsOf(a) + sign * unitsOf(b);
    if (!(a & b & TAG) || scaleOf(a) !== scaleOf(b) || unitsOf(total) !== total) break;
    store<u64>(cellAt(out, row), wordOf(total, scaleOf(a)));
  }
  return row;
}

function roundSmall(values: usize, decimals: usize, row: i32, rows: i32, out: usize): i32 {
  for (; row < rows; row++) {
    const value = load<u64>(cellAt(values, row));
    const kept = load<u64>(cellAt(decimals, row));
    const dropped = scaleOf(value) - unitsOf(kept);
    if (!(value & kept & TAG) || unitsOf(kept) < 0 || <u64>dropped > <u64>MAX_DIGITS) break;
    const unit = powerOfTen(<i32>dropped);
    const half = select<i64>(-unit, unit, unitsOf(value) < 0) / 2;
    store<u64>(cellAt(out, row), wordOf((unitsOf(value) + half) / unit, <i32>unitsOf(kept)));
  }
  return row;
}

function atOneScale(operation: i32, a: i64, aScale: i32, b: i64, bScale: i32, result: usize): bool {
  const common = max(aScale, bScale);
  if (!canShift(a, common - aScale) || !canShift(b, common - bScale)) return false;
  a *= powerOfTen(common - aScale);
  b *= powerOfTen(common - bScale);
  if (operation === ADD || operation === SUBTRACT) pack(result, operation === ADD ? a + b : a - b, common);
  else if (b === 0) return false;
  else if (operation === DIVIDE) return divide(abs(a), abs(b), a < 0 !== b < 0, result);
  else pack(result, a % b, common);
  return true;
}

/** Long division to 18 decimals, rounded half-even, with no trailing zeros. */
function divide(dividend: u64, divisor: u64, negative: bool, result: usize): bool {
  if (divisor >= <u64>powerOfTen(MAX_DIGITS)) return false;
  let whole = dividend / divisor;
  let rest = dividend % divisor;
  let fraction: u64 = 0;
  let decimals = 0;
  for (; rest > 0 && decimals < MAX_DIGITS; decimals++) {
    fraction = fraction * 10 + (rest * 10) / divisor;
    rest = (rest * 10) % divisor;
  }
  // Below this divisor, a fraction is never so near 1 that it rounds up to it.
  if (rest * 2 + (fraction & 1) > divisor) fraction++;
  for (; decimals > 0 && fraction % 10 === 0; decimals--) fraction /= 10;
  if (!canShift(whole, decimals)) spell(result, negative, whole, fraction, decimals);
  else {
    whole = whole * powerOfTen(decimals) + fraction;
    pack(result, negative ? -(<i64>whole) : <i64>whole, decimals);
  }
  return true;
}

function round(mode: i32, value: i64, from: i32, to: i32, result: usize): bool {
  if (to >= from) {
    if (!canShift(value, to - from)) return false;
    pack(result, value * powerOfTen(to - from), to);
    return true;
  }
  if (from - to > MAX_DIGITS) return false;
  const unit = <u64>powerOfTen(from - to);
  let kept = <u64>abs(value) / unit;
  const dropped = <u64>abs(value) - kept * unit;
  if (mode === HALF_UP) kept += <u64>(dropped * 2 >= unit);
  else if (mode === HALF_EVEN) kept += <u64>(dropped * 2 + (kept & 1) > unit);
  else if (mode === FLOOR || mode === CEILING) kept += <u64>(dropped > 0 && value < 0 === (mode === FLOOR));
  pack(result, value < 0 ? -(<i64>kept) : <i64>kept, to);
  return true;
}
