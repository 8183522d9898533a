import { cellAt, lengthOf, startOf } from '../cell';

/** With no more digits than this, a total below the guard cannot overflow. */
const MAX_DIGITS: u32 = 18;
const GUARD: i64 = 8000000000000000000;

/** A total is two 64-bit words: its units, and whether any value had its scale. */
const TOTAL: usize = 16;

/**
 * Adds canonical numbers to `totals`, which has one total for each scale up to 18.
 * Returns the first row that it could not add: too long, in exponent form, or enough to overflow.
 */
export function sumCells(cells: usize, from: i32, to: i32, totals: usize): i32 {
  for (let row = from; row < to; row++) {
    const length = lengthOf(cellAt(cells, row));
    if (length === 0) continue;
    if (length > MAX_DIGITS) return row;
    const start = startOf(cellAt(cells, row));
    const end = start + length;
    const negative = load<u8>(start) === 0x2d;
    let units: i64 = 0;
    let scale: usize = 0;
    for (let at = start + <usize>negative; at < end; at++) {
      const digit = <u32>load<u8>(at) - 0x30;
      if (digit <= 9) units = units * 10 + digit;
      else if (load<u8>(at) === 0x2e) scale = end - at - 1;
      else return row;
    }
    const total = totals + scale * TOTAL;
    if (abs(load<i64>(total)) > GUARD) return row;
    store<i64>(total, load<i64>(total) + (negative ? -units : units));
    store<i64>(total, 1, 8);
  }
  return to;
}
