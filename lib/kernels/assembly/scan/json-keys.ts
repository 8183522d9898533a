// Sorts the members that `scanObjects` listed into columns, by their keys.
//
// `keys` has a cell for each column. `slots` is a hash table with open addressing, of `mask` + 1 words: each is 0, or
// a column's number from 1.

import { CELL, cellAt, lengthOf, setWord, startOf, wordAt } from '../cell';
import { hashBytes } from '../group/byte-set';
import { sameBytes } from '../values/text';
import { MEMBER } from './json-scan';

/** The slot that holds the key in this cell, or else the free one where it belongs. */
function slotOf(keys: usize, slots: usize, mask: u32, cell: usize): u32 {
  const start = startOf(cell);
  const length = lengthOf(cell);
  let index = inline.always(hashBytes(start, length)) & mask;
  for (; wordAt(slots, index) !== 0; index = (index + 1) & mask) {
    const key = cellAt(keys, wordAt(slots, index) - 1);
    if (lengthOf(key) === length && inline.always(sameBytes(startOf(key), start, length))) break;
  }
  return index;
}

export function indexKeys(keys: usize, slots: usize, mask: u32, from: i32, to: i32): void {
  for (let key = from; key < to; key++) setWord(slots, slotOf(keys, slots, mask, cellAt(keys, key)), key + 1);
}

/** The first member whose key is not in the table, or `end`. */
export function nextNewKey(keys: usize, slots: usize, mask: u32, members: usize, end: usize): usize {
  let member = members;
  while (member < end && wordAt(slots, inline.always(slotOf(keys, slots, mask, member))) !== 0) member += MEMBER;
  return member;
}

/**
 * Sets the cells, which are zeroed and lie column after column. Passes over keys that are not in the table.
 * A row's word in `repeats` is the number, from 1, of a key that it has twice. Returns how many such rows there are.
 */
export function spreadMembers(
  keys: usize,
  slots: usize,
  mask: u32,
  members: usize,
  ends: usize,
  rows: i32,
  cells: usize,
  repeats: usize,
): i32 {
  let wrong = 0;
  let member = members;
  for (let row = 0; row < rows; row++) {
    let repeated: u32 = 0;
    for (; member < wordAt(ends, row); member += MEMBER) {
      const key = wordAt(slots, inline.always(slotOf(keys, slots, mask, member)));
      if (key === 0) continue;
      const cell = cellAt(cells, (key - 1) * rows + row);
      // Even a null has an address.
      if (startOf(cell) !== 0) repeated = key;
      store<u64>(cell, load<u64>(member + CELL));
    }
    setWord(repeats, row, repeated);
    if (repeated !== 0) wrong++;
  }
  return wrong;
}
