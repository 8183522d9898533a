// Columns that say where a row comes from. A place holds the line in its low 40 bits, and the file above.
import { cellAt, setCell } from './cell';

const LINE_BITS: u64 = 40;

/** Each row's digits end a slot of this many bytes, enough for any count that a double holds. */
export const COUNT_BYTES: usize = 16;

function putCount(count: u64, row: i32, text: usize, cells: usize): void {
  const end = text + <usize>(row + 1) * COUNT_BYTES;
  let start = end;
  do {
    store<u8>(--start, 0x30 + <u8>(count % 10));
    count /= 10;
  } while (count);
  setCell(cellAt(cells, row), start, <u32>(end - start));
}

export function writeSequence(first: f64, rows: i32, text: usize, cells: usize): void {
  for (let row = 0; row < rows; row++) putCount(<u64>first + row, row, text, cells);
}

export function writeLineNumbers(places: usize, rows: i32, text: usize, cells: usize): void {
  const lineMask = ((<u64>1) << LINE_BITS) - 1;
  for (let row = 0; row < rows; row++) putCount(load<u64>(cellAt(places, row)) & lineMask, row, text, cells);
}

/** The first row after `from` that comes from another file, or `rows`. */
export function findNextFile(places: usize, from: i32, rows: i32): i32 {
  const file = load<u64>(cellAt(places, from)) >> LINE_BITS;
  let row = from + 1;
  while (row < rows && load<u64>(cellAt(places, row)) >> LINE_BITS === file) row++;
  return row;
}
