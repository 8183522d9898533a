// Cuts fixed-width lines into fields.
import { cellAt, lengthOf, setCell, setWord, startOf, wordAt } from '../cell';
import { firstBits } from '../values/text';

function isAscii(start: usize, length: u32): bool {
  for (let done: u32 = 0; done < length; done += 16) {
    if ((i8x16.bitmask(v128.load(start + done)) & firstBits(length - done)) !== 0) return false;
  }
  return true;
}

/** The address `points` code points further on; past `end` if the text has fewer. */
function afterPoints(start: usize, end: usize, points: u32): usize {
  let at = start;
  for (let seen: u32 = 0; seen < points && at <= end; seen++) {
    do at++;
    while (at < end && (load<u8>(at) & 0xc0) === 0x80);
  }
  return at;
}

/**
 * Fills the cells that `columns` lists, one column for each of `widths`. Lists the rows that are not exactly as long
 * as the widths together, whose cells must not be used, and returns how many.
 */
export function cutFields(lines: usize, rows: i32, widths: usize, columns: usize, count: i32, badRows: usize): i32 {
  let found = 0;
  for (let row = 0; row < rows; row++) {
    let at = startOf(cellAt(lines, row));
    const end = at + lengthOf(cellAt(lines, row));
    const ascii = inline.always(isAscii(at, <u32>(end - at)));
    for (let column = 0; column < count && at <= end; column++) {
      const next = ascii ? at + wordAt(widths, column) : afterPoints(at, end, wordAt(widths, column));
      setCell(cellAt(wordAt(columns, column), row), at, <u32>(next - at));
      at = next;
    }
    if (at !== end) setWord(badRows, found++, row);
  }
  return found;
}
