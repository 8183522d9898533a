// What aggregates keep for each group. `groups` has each row's group; for `chooseValues`, -1 passes over a row.
import { cellAt, lengthOf, setCell, setWord, startOf, wordAt } from '../cell';
import { compareBytes } from '../compare';
import { copyCell } from '../expressions/operand';
import { canShift, MAX_DIGITS, MAX_SCALE, pack, powerOfTen, scale, units, unpack } from '../expressions/packed';
import { PREFETCH_ROWS, prefetch } from '../prefetch';

/** All kinds of state take this much, and start as zeros. */
const STATE: usize = 16;

@unmanaged
class Total {
  units: i64;
  scale: i32;
  /** 0 with no value yet, 1 with one, and 2 once the total has outgrown this and the caller keeps it. */
  status: i32;
}

/** Adds integers or decimals. `soFar`, unless 0, gets each row's total. Returns the first row left undone. */
export function addToTotals(states: usize, groups: usize, cells: usize, row: i32, rows: i32, soFar: usize): i32 {
  for (; row < rows; row++) {
    const group = <i32>wordAt(groups, row);
    const total = changetype<Total>(states + <usize>group * STATE);
    if (total.status > 1) break;
    if (lengthOf(cellAt(cells, row)) > 0) {
      if (!inline.always(unpack(cellAt(cells, row), MAX_SCALE))) break;
      if (scale === total.scale && abs(total.units) >> 62 === 0) total.units += units;
      else {
        const common = max(scale, total.scale);
        if (!canShift(units, common - scale) || !canShift(total.units, common - total.scale)) break;
        total.units = total.units * powerOfTen(common - total.scale) + units * powerOfTen(common - scale);
        total.scale = common;
      }
      total.status = 1;
    }
    if (soFar) takeTotals(states, group, 1, cellAt(soFar, row));
  }
  return row;
}

/** Packs some groups' totals. One that the caller keeps is null here. */
export function takeTotals(states: usize, first: i32, count: i32, out: usize): void {
  for (let i = 0; i < count; i++) {
    const total = changetype<Total>(states + <usize>(first + i) * STATE);
    if (total.status === 1) pack(cellAt(out, i), total.units, total.scale);
    else setCell(cellAt(out, i), 0, 0);
  }
}

@unmanaged
class Bound {
  nearest: f64;
  isSet: bool;
}

/**
 * Lists the rows whose integer or decimal may be the greatest of its group so far, or with `sign` -1 the least.
 * Rounding to a double keeps the order, so a row that is behind as one is behind. Returns their count.
 */
export function listContenders(states: usize, groups: usize, cells: usize, rows: i32, sign: f64, out: usize): i32 {
  let count = 0;
  for (let row = 0; row < rows; row++) {
    if (lengthOf(cellAt(cells, row)) === 0) continue;
    if (inline.always(unpack(cellAt(cells, row), MAX_SCALE)) && abs(units) >> 53 === 0 && scale <= MAX_DIGITS) {
      const bound = changetype<Bound>(states + <usize>wordAt(groups, row) * STATE);
      const nearest = (sign * <f64>units) / <f64>powerOfTen(scale);
      if (nearest < bound.nearest && bound.isSet) continue;
      bound.nearest = nearest;
      bound.isSet = true;
    }
    setWord(out, count++, row);
  }
  return count;
}

/** It starts as a cell of the value, which the key follows in memory. */
@unmanaged
class Choice {
  start: usize;
  flaggedLength: u32;
  keyLength: u32;
  capacity: u32;
}

function inWords(bytes: u32): u32 {
  return (bytes + 7) & ~7;
}

/** Unlike `append`, it leaves the next word alone. */
function copyWords(to: usize, from: usize, bytes: u32): void {
  for (let done: u32 = 0; done < bytes; done += 8) store<u64>(to + done, load<u64>(from + done));
}

/**
 * Keeps one value for each group. `replaces` has a bit each for a key that is less, equal and greater than the kept
 * one's, set if that row takes its place. With no `keys`, all are equal. `chosen` gets each value that was kept, at
 * least for a time, and null for the others. `arena` holds the start and the end of free memory.
 * Returns the first row that this memory has no room for.
 */
export function chooseValues(
  states: usize,
  groups: usize,
  cells: usize,
  keys: usize,
  replaces: i32,
  arena: usize,
  row: i32,
  rows: i32,
  chosen: usize,
): i32 {
  for (; row < rows; row++) {
    if (row % PREFETCH_ROWS === 0 && wordAt(arena, 2))
      prefetchChoices(states, groups, row, min(row + PREFETCH_ROWS, rows));
    const group = <i32>wordAt(groups, row);
    const cell = cellAt(cells, row);
    setCell(cellAt(chosen, row), 0, 0);
    if (group < 0 || lengthOf(cell) === 0) continue;
    const choice = changetype<Choice>(states + <usize>group * STATE);
    const key = keys ? startOf(cellAt(keys, row)) : 0;
    const keyLength = keys ? lengthOf(cellAt(keys, row)) : 0;
    if (choice.capacity > 0) {
      const keptKey = choice.start + inWords(lengthOf(changetype<usize>(choice)));
      const keptLength = choice.keyLength;
      const order = inline.always(compareBytes(key, keyLength, keptKey, keptLength));
      if (!((replaces >> (<i32>(order > 0) + <i32>(order >= 0))) & 1)) continue;
    }
    const valueBytes = inWords(lengthOf(cell));
    if (valueBytes + keyLength > choice.capacity) {
      const capacity = max(valueBytes + inWords(keyLength), choice.capacity * 2);
      if (capacity > wordAt(arena, 1) - wordAt(arena, 0)) break;
      choice.start = wordAt(arena, 0);
      choice.capacity = capacity;
      store<u32>(arena, <u32>choice.start + capacity);
    }
    copyWords(choice.start, startOf(cell), valueBytes);
    copyWords(choice.start + valueBytes, key, keyLength);
    choice.flaggedLength = load<u32>(cell, 4);
    choice.keyLength = keyLength;
    copyCell(cellAt(chosen, row), cell);
  }
  return row;
}

function prefetchChoices(states: usize, groups: usize, from: i32, to: i32): void {
  for (let row = from; row < to; row++) prefetch(states + <usize>max(<i32>wordAt(groups, row), 0) * STATE, 1);
  for (let row = from; row < to; row++) prefetch(startOf(states + <usize>max(<i32>wordAt(groups, row), 0) * STATE), 16);
}

export function takeChoices(states: usize, first: i32, count: i32, out: usize): void {
  for (let i = 0; i < count; i++) copyCell(cellAt(out, i), states + <usize>(first + i) * STATE);
}

/** Gives each null the last value above it in its group. `above` is the cell that group 0 starts with. */
export function fillDown(cells: usize, groups: usize, rows: i32, above: usize, out: usize): void {
  let last = load<u64>(above);
  let group: u32 = 0;
  for (let row = 0; row < rows; row++) {
    if (lengthOf(cellAt(cells, row)) > 0 || wordAt(groups, row) !== group) last = load<u64>(cellAt(cells, row));
    group = wordAt(groups, row);
    store<u64>(cellAt(out, row), last);
  }
}
