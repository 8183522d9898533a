// Cuts values into pieces, and turns columns into rows.
import { append, cellAt, lengthOf, setCell, setResult, setWord, startOf, wordAt } from '../cell';
import { copyCell } from '../expressions/operand';
import { smallInteger } from '../expressions/packed';
import { findBytes } from '../expressions/strings';
import { startsWith } from './ascii';

/** Filled in by the caller, a word each. */
@unmanaged
class Splitter {
  separator: usize;
  separatorLength: u32;
  enclosure: usize;
  enclosureLength: u32;
  /** Out: a cell and a row number for each piece, and for each row the number of its first piece and then the total. */
  pieces: usize;
  owners: usize;
  firsts: usize;
  /** Where enclosed pieces are copied to, and the rows that hold a malformed one. */
  text: usize;
  malformed: usize;
}

/** Returns the end of the piece in the value, or 0 if it is never closed. */
function unenclose(splitter: Splitter, at: usize, end: usize, piece: usize): usize {
  const size = splitter.enclosureLength;
  let to = splitter.text;
  // Later passes start at the second of two enclosures, which stand for one.
  let from = at + size;
  do {
    const closing = findBytes(at + size, end, splitter.enclosure, size);
    if (!closing) return 0;
    to = append(to, from, <u32>(closing - from));
    at = from = closing + size;
  } while (startsWith(at, end, splitter.enclosure, size));
  setCell(piece, splitter.text, <u32>(to - splitter.text));
  splitter.text = to;
  return at;
}

/** Every row gives at least one piece. Returns the count of pieces; result 0 is that of malformed rows. */
export function splitCells(address: usize, cells: usize, rows: i32): i32 {
  const splitter = changetype<Splitter>(address);
  let count = 0;
  let malformed = 0;
  for (let row = 0; row < rows; row++) {
    setWord(splitter.firsts, row, count);
    const end = startOf(cellAt(cells, row)) + lengthOf(cellAt(cells, row));
    for (let at = startOf(cellAt(cells, row)); ; at += splitter.separatorLength) {
      const piece = cellAt(splitter.pieces, count);
      setWord(splitter.owners, count++, row);
      setCell(piece, 0, 0);
      if (splitter.enclosureLength > 0 && startsWith(at, end, splitter.enclosure, splitter.enclosureLength)) {
        at = unenclose(splitter, at, end, piece);
        if (at === end) break;
        if (at && startsWith(at, end, splitter.separator, splitter.separatorLength)) continue;
        setCell(piece, 0, 0);
        setWord(splitter.malformed, malformed++, row);
        break;
      }
      const found = findBytes(at, end, splitter.separator, splitter.separatorLength);
      const length = <u32>((found ? found : end) - at);
      if (length > 0) setCell(piece, at, length);
      if (!found) break;
      at = found;
    }
  }
  setWord(splitter.firsts, rows, count);
  setResult(0, malformed);
  return count;
}

/** Gives each row's piece at its position in `positions`, which count from 1, or from -1 at the end. */
export function pickPieces(pieces: usize, firsts: usize, positions: usize, rows: i32, out: usize): void {
  for (let row = 0; row < rows; row++) {
    const first = <i64>wordAt(firsts, row);
    const end = <i64>wordAt(firsts, row + 1);
    const position = smallInteger(cellAt(positions, row));
    const index = position < 0 ? end + position : first + position - 1;
    if (index >= first && index < end) copyCell(cellAt(out, row), cellAt(pieces, <i32>index));
    else setCell(cellAt(out, row), 0, 0);
  }
}

/** Lists the cells of some columns row by row, each with its row and its column. Returns their count. */
export function interleaveCells(
  columns: usize,
  width: i32,
  rows: i32,
  keepsNulls: bool,
  cells: usize,
  owners: usize,
  sources: usize,
): i32 {
  let count = 0;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < width; column++) {
      const cell = cellAt(wordAt(columns, column), row);
      copyCell(cellAt(cells, count), cell);
      setWord(owners, count, row);
      setWord(sources, count, column);
      count += <i32>(keepsNulls || lengthOf(cell) > 0);
    }
  }
  return count;
}
