// Comparisons, three-valued logic, and the lists of rows that branches run over.
import { BARE_JSON, cellAt, LENGTH_BITS, lengthOf, setCell, startOf, wordAt } from '../cell';
import { compareCells } from '../compare';
import { copyCell, EMPTY, isNull, setBoolean, TRUE_LENGTH } from './operand';
import { canShift, MAX_SCALE, powerOfTen, scale, scaleOf, TAG, units, unitsOf, unpack } from './packed';

// How values compare, as lib/expressions/compare.ts names them.
const AS_EXACT_NUMBERS = 1;
const AS_DATES = 2;
/** The outcomes of `=` and of `<>`, which need no order. */
const EQUAL = 2;
const UNEQUAL = 5;

/** In place of an order. */
const TOO_LONG = 2;

function compareNumbers(left: usize, right: usize): i32 {
  if (!inline.always(unpack(right, MAX_SCALE))) return TOO_LONG;
  let b = units;
  const bScale = scale;
  if (!inline.always(unpack(left, MAX_SCALE))) return TOO_LONG;
  let a = units;
  if (!canShift(scale < bScale ? a : b, abs(scale - bScale))) return TOO_LONG;
  if (scale < bScale) a *= powerOfTen(bScale - scale);
  else b *= powerOfTen(scale - bScale);
  return <i32>(a > b) - <i32>(a < b);
}

/** The common rows, in a loop that calls nothing. Returns the first that is null, or not small. */
function compareSmall(outcomes: i32, left: usize, right: usize, row: i32, rows: i32, out: usize): i32 {
  while (row < rows) {
    let a = load<u64>(cellAt(left, row));
    const b = load<u64>(cellAt(right, row));
    if (!(a & b & TAG) || max(scaleOf(a), scaleOf(b)) > 7 || abs(unitsOf(b)) >> 39) break;
    const factor = powerOfTen(scaleOf(b));
    const bound = unitsOf(b) * powerOfTen(scaleOf(a));
    const head = a >> 56;
    if (factor > 1 && abs(unitsOf(a)) >> 39) break;
    // A column of one scale against a constant stays in here.
    do {
      const units = unitsOf(a) * factor;
      setBoolean(cellAt(out, row), ((outcomes >> (<i32>(units > bound) + <i32>(units >= bound))) & 1) !== 0);
      a = load<u64>(cellAt(left, ++row));
    } while (
      row < rows &&
      a >> 56 === head &&
      load<u64>(cellAt(right, row)) === b &&
      (factor === 1 || !(abs(unitsOf(a)) >> 39))
    );
  }
  return row;
}

/** As `compareSmall`, for `=` or `<>` on up to 16 bytes. */
function matchShort(isEqual: bool, left: usize, right: usize, row: i32, rows: i32, out: usize): i32 {
  for (; row < rows; row++) {
    const a = cellAt(left, row);
    const b = cellAt(right, row);
    if (lengthOf(a) === 0 || lengthOf(b) - 1 >= 16) break;
    const unequal = i8x16.bitmask(i8x16.ne(v128.load(startOf(a)), v128.load(startOf(b))));
    const differences = (unequal & ((1 << lengthOf(b)) - 1)) | (lengthOf(a) ^ lengthOf(b));
    setBoolean(cellAt(out, row), (differences === 0) === isEqual);
  }
  return row;
}

/** `outcomes` has a bit each for less, equal and greater, set if that gives true. Returns the first row left undone. */
export function compareValues(
  how: i32,
  outcomes: i32,
  left: usize,
  right: usize,
  row: i32,
  rows: i32,
  out: usize,
): i32 {
  for (; row < rows; row++) {
    if (how === AS_EXACT_NUMBERS) row = compareSmall(outcomes, left, right, row, rows, out);
    else if (outcomes === EQUAL || outcomes === UNEQUAL)
      row = matchShort(outcomes === EQUAL, left, right, row, rows, out);
    if (row === rows) break;
    const a = cellAt(left, row);
    const b = cellAt(right, row);
    if (isNull(a) || isNull(b)) {
      setCell(cellAt(out, row), 0, 0);
      continue;
    }
    let order: i32;
    if (how === AS_EXACT_NUMBERS) {
      order = inline.always(compareNumbers(a, b));
      if (order === TOO_LONG) break;
    } else {
      const difference = how === AS_DATES ? compareInstants(a, b) : inline.always(compareCells(a, b));
      order = <i32>(difference > 0) - <i32>(difference < 0);
    }
    setBoolean(cellAt(out, row), ((outcomes >> (order + 1)) & 1) !== 0);
  }
  return row;
}

function compareInstants(a: usize, b: usize): i32 {
  return <i32>(load<i64>(startOf(a)) > load<i64>(startOf(b))) - <i32>(load<i64>(startOf(a)) < load<i64>(startOf(b)));
}

/** 1 for true, 2 for false and 4 for null. A value of another type counts as true or false, but never as null. */
function truthOf(cell: usize): i32 {
  return (2 >> <i32>(lengthOf(cell) === TRUE_LENGTH)) << (<i32>inline.always(isNull(cell)));
}

/** Gives whether each row's truth is among the `wanted` ones. With `keepsNulls`, a null stays one. */
export function testTruth(cells: usize, rows: i32, wanted: i32, keepsNulls: bool, out: usize): void {
  for (let row = 0; row < rows; row++) {
    if (keepsNulls && isNull(cellAt(cells, row))) setCell(cellAt(out, row), 0, 0);
    else setBoolean(cellAt(out, row), (inline.always(truthOf(cellAt(cells, row))) & wanted) !== 0);
  }
}

/** For each set of four bits, the positions of those that are set, a byte each. */
const POSITIONS: usize = memory.data<u32>([
  0, 0, 1, 0x100, 2, 0x200, 0x201, 0x20100, 3, 0x300, 0x301, 0x30100, 0x302, 0x30200, 0x30201, 0x3020100,
]);

/** Lists the rows whose truth is among the `wanted` ones, four at a time, and returns their count. */
export function listTruth(cells: usize, rows: i32, wanted: i32, rowNumbers: usize): i32 {
  let count = 0;
  for (let row = 0; row < rows; row += 4) {
    const low = v128.load(cellAt(cells, row));
    const high = v128.load(cellAt(cells, row), 16);
    const lengths = v128.and(i32x4.shuffle(low, high, 1, 3, 5, 7), i32x4.splat(LENGTH_BITS));
    const empties = i32x4.bitmask(i32x4.eq(i32x4.shuffle(low, high, 0, 2, 4, 6), i32x4.splat(<i32>EMPTY)));
    const nulls = i32x4.bitmask(i32x4.eq(lengths, i32x4.splat(0))) & ~empties;
    const trues = i32x4.bitmask(i32x4.eq(lengths, i32x4.splat(TRUE_LENGTH)));
    const listed = (trues & -(wanted & 1)) | (~(trues | nulls) & -((wanted >> 1) & 1)) | (nulls & -(wanted >> 2));
    const inRows = listed & ((1 << min(rows - row, 4)) - 1);
    const positions = i32x4.extend_low_i16x8_u(v128.load8x8_u(POSITIONS + <usize>inRows * 4));
    v128.store(rowNumbers + <usize>count * 4, i32x4.add(positions, i32x4.splat(row)));
    count += popcnt(inRows);
  }
  return count;
}

/** The reverse of `takeRows`. */
export function putRows(items: usize, rowNumbers: usize, count: i32, out: usize): void {
  for (let i = 0; i < count; i++) copyCell(cellAt(out, wordAt(rowNumbers, i)), cellAt(items, i));
}

/** Folds the next operand of AND or OR into the listed rows of `out`. A null there yields only to the `decisive` truth. */
export function putTruths(cells: usize, rowNumbers: usize, count: i32, decisive: i32, out: usize): void {
  for (let i = 0; i < count; i++) {
    const soFar = cellAt(out, wordAt(rowNumbers, i));
    if (!isNull(soFar) || truthOf(cellAt(cells, i)) === decisive) copyCell(soFar, cellAt(cells, i));
  }
}

/** Makes null, in place, each row in which `operand` is null. */
export function spreadNulls(operand: usize, rows: i32, cells: usize): void {
  for (let row = 0; row < rows; row++) if (isNull(cellAt(operand, row))) setCell(cellAt(cells, row), 0, 0);
}

/** Copies the cells, with each that has no bytes made empty text or, on the way into a column, null. */
export function settleEmpty(cells: usize, rows: i32, asText: bool, out: usize): void {
  const empty: u64 = asText ? EMPTY : 0;
  for (let row = 0; row < rows; row++) {
    const cell = cellAt(cells, row);
    store<u64>(cellAt(out, row), select<u64>(load<u64>(cell), empty, lengthOf(cell) > 0));
  }
}

/** Copies the cells, with empty text in the form that JSON writes as `""`. */
export function quoteEmpty(cells: usize, rows: i32, out: usize): void {
  for (let row = 0; row < rows; row++) {
    const cell = cellAt(cells, row);
    if (lengthOf(cell) === 0 && !isNull(cell)) setCell(cellAt(out, row), 0, BARE_JSON);
    else copyCell(cellAt(out, row), cell);
  }
}

/** Copies `after`, but where a value is still the same, the cell in `before` with its marks. */
export function keepUnchanged(before: usize, after: usize, rows: i32, out: usize): void {
  for (let row = 0; row < rows; row++) {
    const old = cellAt(before, row);
    copyCell(cellAt(out, row), compareCells(old, cellAt(after, row)) === 0 ? old : cellAt(after, row));
  }
}
