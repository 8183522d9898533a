// A group's rank sorts it into first-seen order. Ranks are 64-bit integers, one for each row.

import { cellAt, lengthOf, setCell, setWord, startOf, wordAt } from '../cell';
import { PREFETCH_ROWS } from '../prefetch';
import { addMember, findMember, hashAndPrefetch, setAt } from './byte-set';

/**
 * Ranks each row by where its key stands in the set, adding new keys while `open`. Once a key has found no room, it
 * and every other new key overflow, and are ranked by their row's `position` instead.
 * Lists the ranked rows in `known` and the others in `overflowKeys`, and returns how many overflowed.
 */
export function rankGroups(
  address: usize,
  open: bool,
  keys: usize,
  rows: i32,
  position: f64,
  cells: usize,
  ranks: usize,
  known: usize,
  overflowKeys: usize,
): i32 {
  const set = setAt(address);
  // Each row's hash is read before the list of known rows grows over it.
  const hashes = known;
  let count = 0;
  for (let row = 0; row < rows; row++) {
    if (row % PREFETCH_ROWS === 0) {
      hashAndPrefetch(set, cellAt(keys, row), min(PREFETCH_ROWS, rows - row), hashes + <usize>row * 4);
    }
    const start = startOf(cellAt(keys, row));
    const length = lengthOf(cellAt(keys, row));
    const hash = wordAt(hashes, row);
    let offset = findMember(set, start, length, hash);
    if (offset < 0 && open && count === 0) offset = addMember(set, start, length, hash, offset);
    if (offset > 0) setWord(known, row - count, row);
    else setWord(overflowKeys, count++, row);
    store<i64>(cellAt(ranks, row), offset > 0 ? <i64>offset : <i64>position + row);
    setCell(cellAt(cells, row), cellAt(ranks, row), 8);
  }
  return count;
}

/** Gives each row, in place, the rank of its group's first row. Takes and returns the rank of the open group. */
export function spreadRanks(cells: usize, rows: i32, starts: usize, count: i32, rank: f64): f64 {
  let group = 0;
  for (let row = 0; row < rows; row++) {
    const own = startOf(cellAt(cells, row));
    if (group < count && wordAt(starts, group) === row) {
      rank = <f64>load<i64>(own);
      group++;
    }
    store<i64>(own, <i64>rank);
  }
  return rank;
}
