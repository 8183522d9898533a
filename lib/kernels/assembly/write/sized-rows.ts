// Rows for a format that is not text. A row is a word with its size, and then each value as a word of length and its bytes.
import { append, cellAt, lengthOf, setCell, startOf, wordAt } from '../cell';

/** Writes the rows back to back from `text`, with a cell for each in `out`. `columns` lists the cells of each column. */
export function writeSizedRows(columns: usize, count: i32, rows: i32, text: usize, out: usize): void {
  let to = text;
  for (let row = 0; row < rows; row++) {
    const start = to;
    to += 4;
    for (let column = 0; column < count; column++) {
      const cell = cellAt(wordAt(columns, column), row);
      store<u32>(to, lengthOf(cell));
      to = inline.always(append(to + 4, startOf(cell), lengthOf(cell)));
    }
    store<u32>(start, <u32>(to - start));
    setCell(cellAt(out, row), start, <u32>(to - start));
  }
}
