// Whole-column operations that never look at a value's bytes.
import { cellAt, lengthOf, setCell, setWord, startOf, wordAt } from './cell';

export function totalLength(cells: usize, rows: i32): f64 {
  let totals = i64x2.splat(0);
  for (let row = 0; row + 1 < rows; row += 2) {
    totals = i64x2.add(totals, i64x2.shr_u(i64x2.shl(v128.load(cellAt(cells, row)), 2), 34));
  }
  const last = rows % 2 === 1 ? lengthOf(cellAt(cells, rows - 1)) : 0;
  return <f64>(i64x2.extract_lane(totals, 0) + i64x2.extract_lane(totals, 1) + last);
}

export function repeatCell(cells: usize, rows: i32, start: usize, length: u32): void {
  const pair = i64x2.splat(<u64>start | ((<u64>length) << 32));
  for (let row = 0; row + 1 < rows; row += 2) v128.store(cellAt(cells, row), pair);
  if (rows > 0) setCell(cellAt(cells, rows - 1), start, length);
}

export function clearMarks(cells: usize, rows: i32, out: usize): void {
  for (let row = 0; row < rows; row++) {
    setCell(cellAt(out, row), startOf(cellAt(cells, row)), lengthOf(cellAt(cells, row)));
  }
}

/** Gathers the 8-byte items (cells or origins) at the given row numbers, where -1 is the item before the first. */
export function takeRows(items: usize, rowNumbers: usize, count: i32, out: usize): void {
  for (let i = 0; i < count; i++) store<u64>(cellAt(out, i), load<u64>(cellAt(items, wordAt(rowNumbers, i))));
}

/** Gathers words. An index of -1 gives `missing`. */
export function takeWords(words: usize, indexes: usize, count: i32, missing: u32, out: usize): void {
  for (let i = 0; i < count; i++) {
    const index = <i32>wordAt(indexes, i);
    setWord(out, i, index < 0 ? missing : wordAt(words, index));
  }
}

export function addLengths(cells: usize, rows: i32, sizes: usize): void {
  for (let row = 0; row < rows; row++) setWord(sizes, row, wordAt(sizes, row) + lengthOf(cellAt(cells, row)));
}

/** Where the listed rows from `from` on reach `bytes`, when each takes its word in `sizes` and `overhead`. */
export function endOfSlice(sizes: usize, rowNumbers: usize, from: i32, count: i32, overhead: u32, bytes: u32): i32 {
  for (let size: u32 = 0; from < count && size < bytes; from++)
    size += wordAt(sizes, wordAt(rowNumbers, from)) + overhead;
  return from;
}
