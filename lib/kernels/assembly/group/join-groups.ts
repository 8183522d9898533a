// Joins values down the rows of adjacent groups. A batch's groups are numbered from 1; 0 is the one still open from
// the batch before. What is known "so far" is a table with an item for that open group and then one for each row,
// so the item at a group's start holds the final value of the group before it.

import { append, cellAt, lengthOf, setCell, setResult, setWord, startOf, wordAt } from '../cell';
import { addMember, clearSet, findMember, hashBytes, setAt } from './byte-set';

/** A cell that is left out even where nulls are kept. */
const REPEAT: u64 = 0xffffffff;

/** Gives each row the number of its group. */
export function numberGroups(starts: usize, count: i32, rows: i32, groups: usize): void {
  memory.fill(groups, 0, rows * 4);
  for (let group = 0; group < count; group++) setWord(groups, wordAt(starts, group), 1);
  let group: u32 = 0;
  for (let row = 0; row < rows; row++) {
    group += wordAt(groups, row);
    setWord(groups, row, group);
  }
}

/** Copies `cells`, marking each value that its group has had before. The set has room for them all. */
export function markRepeats(address: usize, cells: usize, rows: i32, groups: usize, out: usize): void {
  const set = setAt(address);
  let group: u32 = 0;
  for (let row = 0; row < rows; row++) {
    if (wordAt(groups, row) !== group) clearSet(address);
    group = wordAt(groups, row);
    const start = startOf(cellAt(cells, row));
    const length = lengthOf(cellAt(cells, row));
    const hash = inline.always(hashBytes(start, length));
    const found = findMember(set, start, length, hash);
    if (found < 0) addMember(set, start, length, hash, found);
    store<u64>(cellAt(out, row), found < 0 ? load<u64>(cellAt(cells, row)) : REPEAT);
  }
}

/**
 * Appends the values to the open group's text, which the first cell of `soFar` holds, and sets the other cells.
 * `lead` is the length of the separator that the next value needs: 0 until the group has one.
 * Returns the new `lead`; result 0 is the longest text.
 */
export function joinGroups(
  cells: usize,
  rows: i32,
  groups: usize,
  separator: usize,
  separatorLength: u32,
  keepNulls: bool,
  lead: u32,
  soFar: usize,
): u32 {
  let text = startOf(soFar);
  let end = text + lengthOf(soFar);
  let group: u32 = 0;
  let longest: u32 = 0;
  for (let row = 0; row < rows; row++) {
    // Where groups start and nulls fall cannot be predicted, so masks stand in for branches.
    const continues = -(<u32>(wordAt(groups, row) === group));
    group = wordAt(groups, row);
    text = (text & continues) | (end & ~continues);
    lead &= continues;
    const cell = cellAt(cells, row);
    const joins = -(<u32>(keepNulls ? load<u64>(cell) !== REPEAT : lengthOf(cell) > 0));
    end = inline.always(append(end, separator, lead & joins));
    end = inline.always(append(end, startOf(cell) & joins, lengthOf(cell)));
    lead |= separatorLength & joins;
    setCell(cellAt(soFar, row + 1), text, <u32>(end - text));
    longest = max(longest, <u32>(end - text));
  }
  setResult(0, longest);
  return lead;
}

/** Counts each group's rows so far, as 64-bit integers. Takes and returns the count of the open group. */
export function countGroups(rows: i32, groups: usize, open: f64, soFar: usize): f64 {
  let count = <u64>open;
  let group: u32 = 0;
  store<u64>(soFar, count);
  for (let row = 0; row < rows; row++) {
    count = wordAt(groups, row) === group ? count + 1 : 1;
    group = wordAt(groups, row);
    store<u64>(cellAt(soFar, row + 1), count);
  }
  return <f64>count;
}

/** Replaces each count with a cell of its digits, which it writes backwards from `end`. */
export function spellCounts(counts: usize, rows: i32, end: usize): void {
  for (let row = 0; row < rows; row++) {
    let start = end;
    for (let rest = load<u64>(cellAt(counts, row)); rest > 0; rest /= 10) store<u8>(--start, 0x30 + <u32>(rest % 10));
    setCell(cellAt(counts, row), start, <u32>(end - start));
    end = start;
  }
}
