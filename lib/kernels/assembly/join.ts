// Joins the cells of each row into one text: a CSV line, a merged column, a template.
import { append, cellAt, lengthOf, SUSPECT, setCell, startOf } from './cell';
import { firstBits, sameBytes } from './text';

/** Filled in by the caller, a word each. */
@unmanaged
class Style {
  separator: usize;
  separatorLength: u32;
  enclosure: usize;
  enclosureLength: u32;
  ending: usize;
  endingLength: u32;
  encloseWhenNeeded: u32;
  encloseAlways: u32;
  skipEmpty: u32;
  /** Writes an otherwise empty line as two enclosures. */
  markEmptyLine: u32;
}

/** A column is two words: its cells, and SUSPECT if every cell must be inspected. */
const COLUMN: usize = 8;

/** Values up to this long are copied without a loop, whose end the processor could not predict. */
const SHORT: u32 = 48;

function holdsAt(at: usize, end: usize, text: usize, length: u32): bool {
  return length > 0 && at + length <= end && sameBytes(at, text, length);
}

/** The separator also counts when it would begin inside the value and end in the separator that follows. */
function needsEnclosure(start: usize, end: usize, style: Style): bool {
  for (let at = start; at < end; at++) {
    const byte = load<u8>(at);
    if (byte === 10 || byte === 13 || holdsAt(at, end, style.enclosure, style.enclosureLength)) return true;
    const inside = min(style.separatorLength, <u32>(end - at));
    const overlap = style.separatorLength - inside;
    if (holdsAt(at, end, style.separator, inside) && sameBytes(style.separator + inside, style.separator, overlap)) {
      return true;
    }
  }
  return false;
}

function appendEnclosed(out: usize, start: usize, length: u32, style: Style): usize {
  const end = start + length;
  const first = i8x16.splat(load<i8>(style.enclosure));
  let to = append(out, style.enclosure, style.enclosureLength);
  let at = start;
  while (at < end) {
    const bytes = v128.load(at);
    v128.store(to, bytes);
    const plain = min<u32>(ctz<u32>(i8x16.bitmask(i8x16.eq(bytes, first)) | 0x10000), <u32>(end - at));
    at += plain;
    to += plain;
    if (plain === 16 || at === end) continue;
    if (holdsAt(at, end, style.enclosure, style.enclosureLength)) {
      to = append(append(to, at, style.enclosureLength), at, style.enclosureLength);
      at += style.enclosureLength;
    } else {
      store<u8>(to++, load<u8>(at++));
    }
  }
  return append(to, style.enclosure, style.enclosureLength);
}

/** Copies a value, and tells whether it holds a line break or the first byte of the separator or the enclosure. */
function copyFindingSpecial(to: usize, start: usize, length: u32, separator: v128, enclosure: v128): bool {
  let found: u32 = 0;
  for (let done: u32 = 0; done < length; done += 16) {
    const bytes = v128.load(start + done);
    v128.store(to + done, bytes);
    const breaks = v128.or(i8x16.eq(bytes, i8x16.splat(10)), i8x16.eq(bytes, i8x16.splat(13)));
    const marks = v128.or(i8x16.eq(bytes, separator), i8x16.eq(bytes, enclosure));
    found |= i8x16.bitmask(v128.or(breaks, marks)) & firstBits(length - done);
  }
  return found !== 0;
}

/** Writes the rows back to back from `text`, with a cell for each in `out`. Returns the end of the text. */
export function joinRows(columns: usize, count: i32, rows: i32, styleAt: usize, text: usize, out: usize): usize {
  const style = changetype<Style>(styleAt);
  const separatorLength = style.separatorLength;
  const separator = v128.load(style.separator);
  const firstOfSeparator = i8x16.splat(separatorLength > 0 ? load<i8>(style.separator) : 10);
  const firstOfEnclosure = i8x16.splat(load<i8>(style.enclosure));
  const singleBytes = separatorLength <= 1 && style.enclosureLength === 1;
  const skipEmpty = style.skipEmpty !== 0;
  const columnsEnd = columns + <usize>count * COLUMN;
  let to = text;

  for (let row = 0; row < rows; row++) {
    const line = to;
    for (let column = columns; column < columnsEnd; column += COLUMN) {
      const cell = cellAt(load<u32>(column), row);
      const start = startOf(cell);
      const markedLength = load<u32>(cell, 4) | load<u32>(column, 4);
      if (markedLength <= SHORT) {
        if (skipEmpty && markedLength === 0) continue;
        v128.store(to, v128.load(start));
        v128.store(to, v128.load(start, 16), 16);
        v128.store(to, v128.load(start, 32), 32);
        to += markedLength;
      } else {
        const length = lengthOf(cell);
        if (length === 0) {
          if (skipEmpty) continue;
        } else if (style.encloseAlways) {
          to = appendEnclosed(to, start, length, style);
        } else if (markedLength < SUSPECT || !style.encloseWhenNeeded) {
          to = append(to, start, length);
        } else if (
          inline.always(copyFindingSpecial(to, start, length, firstOfSeparator, firstOfEnclosure)) &&
          (singleBytes || needsEnclosure(start, start + length, style))
        ) {
          to = appendEnclosed(to, start, length, style);
        } else {
          to += length;
        }
      }
      v128.store(to, separator);
      if (separatorLength > 16) append(to, style.separator, separatorLength);
      to += separatorLength;
    }
    // Every value was followed by a separator, and the last must not be.
    if (to > line) to -= separatorLength;
    if (to === line && style.markEmptyLine) to = appendEnclosed(to, 0, 0, style);
    v128.store(to, v128.load(style.ending));
    to += style.endingLength;
    setCell(cellAt(out, row), line, <u32>(to - line));
  }
  return to;
}
