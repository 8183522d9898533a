// What the conversion kernels share. Each converts the common rows of a class of masks, and stops at any row that
// it cannot vouch for, bad rows included: the general path decides those.
import { cellAt, lengthOf, setCell, setResult, startOf } from '../cell';

/** Returned instead of an address, for a row that is left to the general path. */
export const DECLINED: usize = 0;

const WRITTEN_TO = 0;
const WANTED_SLOT = 1;
const WANTED_KEY = 2;

/** Declines a row only until the caller has filled a slot of one of the plan's caches. */
export function want(slot: usize, key: u32): usize {
  setResult(WANTED_SLOT, slot);
  setResult(WANTED_KEY, key);
  return DECLINED;
}

/**
 * Converts from `row` on, and returns the first row left undone. A plan's `convert` gets one value's bytes,
 * sets the result's cell, and returns the end of what it wrote at `to`.
 */
export function convertCells<Plan>(plan: Plan, cells: usize, row: i32, rows: i32, out: usize, to: usize): i32 {
  setResult(WANTED_SLOT, 0);
  for (; row < rows; row++) {
    const cell = cellAt(cells, row);
    const start = startOf(cell);
    const length = lengthOf(cell);
    if (length === 0) setCell(cellAt(out, row), 0, 0);
    else {
      const next: usize = plan.convert(start, start + length, cellAt(out, row), to);
      if (next === DECLINED) break;
      to = next;
    }
  }
  setResult(WRITTEN_TO, to);
  return row;
}

/** Points `cell` at the bytes from `start` to `end`, and returns `end`. */
export function finish(cell: usize, start: usize, end: usize): usize {
  setCell(cell, start, <u32>(end - start));
  return end;
}
