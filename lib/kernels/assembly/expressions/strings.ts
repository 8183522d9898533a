// The common text functions. Positions count code points from 1. The caller sees to rows with a null operand.
import { append, cellAt, lengthOf, startOf } from '../cell';
import { countCodePoints, firstBits, prefixLength, sameBytes } from '../values/text';
import { setBoolean, setText } from './operand';
import { pack, setTextEnd, smallInteger, textEnd } from './packed';

/** The first match of some bytes at or after `from` that ends by `end`, or 0. */
export function findBytes(from: usize, end: usize, wanted: usize, length: u32): usize {
  if (length === 0) return from;
  const first = i8x16.splat(load<i8>(wanted));
  for (let at = from; at + length <= end; ) {
    const skipped = ctz(i8x16.bitmask(i8x16.eq(v128.load(at), first)) | 0x10000);
    at += skipped;
    if (skipped === 16) continue;
    if (at + length <= end && sameBytes(at, wanted, length)) return at;
    at++;
  }
  return 0;
}

export function measureText(cells: usize, rows: i32, out: usize): void {
  for (let row = 0; row < rows; row++) {
    pack(cellAt(out, row), countCodePoints(startOf(cellAt(cells, row)), lengthOf(cellAt(cells, row))), 0);
  }
}

// The modes of `searchText`, as lib/expressions/text.ts names them. The last gives the position.
const ANYWHERE = 0;
const AT_START = 1;
const AT_END = 2;

export function searchText(mode: i32, cells: usize, needles: usize, rows: i32, out: usize): void {
  for (let row = 0; row < rows; row++) {
    const start = startOf(cellAt(cells, row));
    const length = lengthOf(cellAt(cells, row));
    const needle = startOf(cellAt(needles, row));
    const size = lengthOf(cellAt(needles, row));
    if (mode === AT_START || mode === AT_END) {
      setBoolean(
        cellAt(out, row),
        size <= length && sameBytes(mode === AT_END ? start + length - size : start, needle, size),
      );
      continue;
    }
    const found = findBytes(start, start + length, needle, size);
    if (mode === ANYWHERE) setBoolean(cellAt(out, row), found !== 0);
    else pack(cellAt(out, row), found ? countCodePoints(start, <u32>(found - start)) + 1 : 0, 0);
  }
}

/** The common rows: the same start and count as in `row`, and a slice that ends in 16 bytes of ASCII. Returns the first other. */
function sliceAscii(
  cells: usize,
  starts: usize,
  counts: usize,
  from: u32,
  count: u32,
  row: i32,
  rows: i32,
  out: usize,
): i32 {
  const start = load<u64>(cellAt(starts, row));
  const size = load<u64>(cellAt(counts, row));
  for (; row < rows && load<u64>(cellAt(starts, row)) === start && load<u64>(cellAt(counts, row)) === size; row++) {
    const text = startOf(cellAt(cells, row));
    const to = min(from + count, lengthOf(cellAt(cells, row)));
    if (to > <u32>ctz(i8x16.bitmask(v128.load(text)) | 0x10000)) break;
    setText(cellAt(out, row), text + from, to - min(from, to));
  }
  return row;
}

// The modes of `sliceText`. The first is `substr`; the others take only `counts`.
const LEFT = 1;
const RIGHT = 2;

export function sliceText(mode: i32, cells: usize, starts: usize, counts: usize, rows: i32, out: usize): void {
  for (let row = 0; row < rows; row++) {
    const count = smallInteger(cellAt(counts, row));
    const first = mode === LEFT ? 1 : smallInteger(cellAt(starts, row));
    if (mode !== RIGHT && first > 0 && count >= 0) {
      const next = sliceAscii(cells, starts, counts, <u32>first - 1, <u32>count, row, rows, out);
      if (next > row) {
        row = next - 1;
        continue;
      }
    }
    const text = startOf(cellAt(cells, row));
    const bytes = lengthOf(cellAt(cells, row));
    const size = <i64>inline.always(countCodePoints(text, bytes));
    let from: i64 = 0;
    let to = size;
    if (mode === LEFT) to = count < 0 ? size + count : count;
    else if (mode === RIGHT) from = count < 0 ? -count : size - count;
    else {
      const anchor = first < 0 ? size + first : first - 1;
      from = min(anchor, anchor + count);
      to = max(anchor, anchor + count);
    }
    from = max<i64>(0, min(from, size));
    to = max(from, min(to, size));
    if (size < <i64>bytes) {
      from = from === size ? bytes : prefixLength(text, <u32>from);
      to = to === size ? bytes : prefixLength(text, <u32>to);
    }
    setText(cellAt(out, row), text + <usize>from, <u32>(to - from));
  }
}

/**
 * `table` maps each code point of two bytes to its other case, or to 0 if that is not as simple.
 * Returns the first row left undone.
 */
export function changeCase(cells: usize, upper: bool, table: usize, row: i32, rows: i32, out: usize): i32 {
  const firstLetter = i8x16.splat(upper ? 0x61 : 0x41);
  for (; row < rows; row++) {
    const start = startOf(cellAt(cells, row));
    const length = lengthOf(cellAt(cells, row));
    const to = textEnd;
    let beyondAscii: u32 = 0;
    for (let done: u32 = 0; done < length; done += 16) {
      const bytes = v128.load(start + done);
      const letters = i8x16.lt_u(i8x16.sub(bytes, firstLetter), i8x16.splat(26));
      v128.store(to + done, v128.xor(bytes, v128.and(letters, i8x16.splat(0x20))));
      beyondAscii |= i8x16.bitmask(bytes) & firstBits(length - done);
    }
    for (let at = to; beyondAscii && at < to + length; at++) {
      const lead = <u32>load<u8>(at);
      if (lead < 0x80) continue;
      const changed = lead < 0xe0 ? <u32>load<u16>(table + (((lead & 31) << 6) | (load<u8>(at, 1) & 63)) * 2) : 0;
      if (changed === 0) return row;
      store<u8>(at, 0xc0 | (changed >> 6));
      store<u8>(++at, 0x80 | (changed & 63));
    }
    setText(cellAt(out, row), to, length);
    setTextEnd(to + length);
  }
  return row;
}

/** Replaces every match of a text that is not empty. */
export function replaceText(
  cells: usize,
  rows: i32,
  old: usize,
  size: u32,
  fresh: usize,
  freshSize: u32,
  out: usize,
): void {
  let to = textEnd;
  for (let row = 0; row < rows; row++) {
    const result = to;
    let at = startOf(cellAt(cells, row));
    const end = at + lengthOf(cellAt(cells, row));
    for (let found = findBytes(at, end, old, size); found; found = findBytes(at, end, old, size)) {
      to = append(append(to, at, <u32>(found - at)), fresh, freshSize);
      at = found + size;
    }
    to = append(to, at, <u32>(end - at));
    setText(cellAt(out, row), result, <u32>(to - result));
  }
}
