// Raw fields are neighbouring fields of a CSV row, held in one cell. These kernels rewrite them for the output.
import { append, cellAt, lengthOf, setCell, setResult, setWord, startOf, wordAt } from '../cell';
import { CR, either, LF } from '../scan/csv';
import { firstBits } from '../values/text';

const QUOTE: u8 = 0x22;

/**
 * Copies each cell to `text` with another separator. Lists the rows for which that is not enough, because they
 * hold a quote or the new separator, and returns their count. Their cells stay. Result 0 is the end of the text.
 */
export function swapSeparators(cells: usize, rows: i32, old: u8, separator: u8, text: usize, rowNumbers: usize): i32 {
  const olds = i8x16.splat(old);
  const separators = i8x16.splat(separator);
  let to = text;
  let count = 0;
  for (let row = 0; row < rows; row++) {
    const start = startOf(cellAt(cells, row));
    const length = lengthOf(cellAt(cells, row));
    let awkward: u32 = 0;
    for (let done: u32 = 0; done < length; done += 16) {
      const bytes = v128.load(start + done);
      v128.store(to + done, v128.bitselect(separators, bytes, i8x16.eq(bytes, olds)));
      const found = either(bytes, separators, i8x16.splat(QUOTE));
      awkward |= i8x16.bitmask(found) & firstBits(length - done);
    }
    if (awkward !== 0) setWord(rowNumbers, count++, row);
    else {
      setCell(cellAt(cells, row), to, length);
      to += length;
    }
  }
  setResult(0, to);
  return count;
}

/** Encloses the field only if it must be. Quotes inside it are doubled already. */
function respellField(to: usize, start: usize, end: usize, separators: v128): usize {
  const enclosed = <usize>(load<u8>(start) === QUOTE);
  const from = start + enclosed;
  const length = <u32>(end - enclosed - from);
  let special: u32 = 0;
  let done: u32 = 0;
  do {
    const bytes = v128.load(from + done);
    v128.store(to + done, bytes);
    const found = v128.or(
      either(bytes, separators, i8x16.splat(QUOTE)),
      either(bytes, i8x16.splat(LF), i8x16.splat(CR)),
    );
    special |= i8x16.bitmask(found) & firstBits(length - done);
    done += 16;
  } while (done < length);
  if (special === 0) return to + length;
  store<u8>(to, QUOTE);
  store<u8>(inline.always(append(to + 1, from, length)), QUOTE);
  return to + length + 2;
}

/**
 * Rewrites the cells of the listed rows in `text`, field by field. `fieldEnds` points at the end of the first
 * row's first field, in the table that `scanRows` wrote for so many `columns`.
 */
export function rewriteRawFields(
  cells: usize,
  rowNumbers: usize,
  count: i32,
  fieldEnds: usize,
  columns: i32,
  fields: i32,
  separator: u8,
  text: usize,
): void {
  const separators = i8x16.splat(separator);
  let to = text;
  for (let i = 0; i < count; i++) {
    const row = wordAt(rowNumbers, i);
    const cellStart = to;
    let start = startOf(cellAt(cells, row));
    for (let field = 0; field < fields; field++) {
      const end: usize = wordAt(fieldEnds, row * columns + field);
      to = inline.always(respellField(to, start, end, separators));
      store<u8>(to++, separator);
      start = end + 1;
    }
    setCell(cellAt(cells, row), cellStart, <u32>(--to - cellStart));
  }
}
