import { cellAt, lengthOf, startOf } from '../cell';
import { lowerCaseAt } from './ascii';
import { convertCells, DECLINED, finish } from './convert';

const TRUE_LENGTH: usize = 4;

function spells(start: usize, end: usize, word: usize): bool {
  if (end - start !== lengthOf(word)) return false;
  for (let at = start, letter = startOf(word); at < end; at++, letter++)
    if (lowerCaseAt(at) !== load<u8>(letter)) return false;
  return true;
}

/** Points `cell` at the text of another cell. */
function share(cell: usize, text: usize, to: usize): usize {
  finish(cell, startOf(text), startOf(text) + lengthOf(text));
  return to;
}

@unmanaged
class BooleanReader {
  /** Cells in pairs: a text in lower case, and its canonical value. */
  pairs: usize;
  count: i32;

  convert(start: usize, end: usize, cell: usize, to: usize): usize {
    for (let pair = 0; pair < this.count; pair++) {
      if (spells(start, end, cellAt(this.pairs, 2 * pair))) return share(cell, cellAt(this.pairs, 2 * pair + 1), to);
    }
    return DECLINED;
  }
}

@unmanaged
class BooleanWriter {
  /** Two cells: the texts for false and for true. */
  texts: usize;

  convert(start: usize, end: usize, cell: usize, to: usize): usize {
    return share(cell, cellAt(this.texts, <i32>(end - start === TRUE_LENGTH)), to);
  }
}

export function readBooleans(plan: usize, cells: usize, row: i32, rows: i32, out: usize, to: usize): i32 {
  return convertCells(changetype<BooleanReader>(plan), cells, row, rows, out, to);
}

export function writeBooleans(plan: usize, cells: usize, row: i32, rows: i32, out: usize, to: usize): i32 {
  return convertCells(changetype<BooleanWriter>(plan), cells, row, rows, out, to);
}
