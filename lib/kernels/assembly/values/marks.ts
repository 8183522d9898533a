// Marks: a byte for each row, 1 where a condition holds and 0 where it does not.
import { cellAt, lengthOf, setWord, startOf, wordAt } from '../cell';
import { compareBytes } from '../compare';

// The outcomes of a comparison, as the bits that lib/steps/filter/marks.ts sets.
const LESS = 0;
const EQUAL = 1;
const GREATER = 2;
const NULL = 3;

/** `constants` holds the offsets, from itself, at which each constant starts and the last ends. */
function compareWithConstant(key: usize, constants: usize, index: i32): i32 {
  const start = wordAt(constants, index);
  const length = wordAt(constants, index + 1) - start;
  return inline.always(compareBytes(startOf(key), lengthOf(key), constants + start, length));
}

/** Marks the rows whose comparison with the first constant has one of `outcomes`. `values` tells which are null. */
export function markCompared(keys: usize, values: usize, rows: i32, constants: usize, outcomes: i32, out: usize): void {
  for (let row = 0; row < rows; row++) {
    let outcome = NULL;
    if (lengthOf(cellAt(values, row)) !== 0) {
      const order = inline.always(compareWithConstant(cellAt(keys, row), constants, 0));
      outcome = order < 0 ? LESS : order > 0 ? GREATER : EQUAL;
    }
    store<u8>(out + row, (outcomes >> outcome) & 1);
  }
}

/** Marks the rows whose key is among the constants, which are in ascending order. */
export function markListed(keys: usize, rows: i32, constants: usize, count: i32, out: usize): void {
  for (let row = 0; row < rows; row++) {
    let low = 0;
    let high = count;
    let order = 1;
    while (low < high && order !== 0) {
      const middle = (low + high) >> 1;
      order = inline.always(compareWithConstant(cellAt(keys, row), constants, middle));
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    store<u8>(out + row, order === 0);
  }
}

export function combineMarks(a: usize, b: usize, rows: i32, either: bool, out: usize): void {
  for (let row = 0; row < rows; row += 16) {
    const left = v128.load(a + row);
    const right = v128.load(b + row);
    v128.store(out + row, either ? v128.or(left, right) : v128.and(left, right));
  }
}

export function invertMarks(marks: usize, rows: i32, out: usize): void {
  for (let row = 0; row < rows; row += 16) v128.store(out + row, v128.xor(v128.load(marks + row), i8x16.splat(1)));
}

/** Lists the marked rows, and returns their count. */
export function listMarked(marks: usize, rows: i32, rowNumbers: usize): i32 {
  let count = 0;
  for (let row = 0; row < rows; row++) {
    setWord(rowNumbers, count, row);
    count += load<u8>(marks + row);
  }
  return count;
}
