// Whole-column operations that never look at a value's bytes.
import { cellAt, lengthOf, setCell, startOf, wordAt } from './cell';

export function totalLength(cells: usize, rows: i32): f64 {
  let total: u64 = 0;
  for (let row = 0; row < rows; row++) total += lengthOf(cellAt(cells, row));
  return <f64>total;
}

export function repeatCell(cells: usize, rows: i32, start: usize, length: u32): void {
  for (let row = 0; row < rows; row++) setCell(cellAt(cells, row), start, length);
}

export function clearMarks(cells: usize, rows: i32, out: usize): void {
  for (let row = 0; row < rows; row++) {
    setCell(cellAt(out, row), startOf(cellAt(cells, row)), lengthOf(cellAt(cells, row)));
  }
}

/** Gathers the 8-byte items (cells or origins) at the given row numbers. */
export function takeRows(items: usize, rowNumbers: usize, count: i32, out: usize): void {
  for (let i = 0; i < count; i++) store<u64>(cellAt(out, i), load<u64>(cellAt(items, wordAt(rowNumbers, i))));
}
