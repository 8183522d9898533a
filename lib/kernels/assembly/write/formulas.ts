// Text that a spreadsheet would run: it matches ^\s*(=\s*[\w"'($.{+@-]|[+@-]\S*[A-Za-z](\(|\|.*!)).
//
// Few values even start like one. So the writer only looks each first byte up as it copies a value, and the columns of
// a batch are matched against the pattern only if it saw such a start.
import { append, cellAt, lengthOf, setCell, setWord, startOf, wordAt } from '../cell';
import { byteAt, digitAt, lowerCaseAt, MINUS, PLUS, POINT, put, SPACE } from '../values/ascii';

const TAB: u32 = 9;
const LF: u32 = 10;
const CR: u32 = 13;
const BANG: u32 = 0x21;
const QUOTE: u32 = 0x22;
const DOLLAR: u32 = 0x24;
const APOSTROPHE: u32 = 0x27;
const PARENTHESIS: u32 = 0x28;
const EQUALS: u32 = 0x3d;
const AT: u32 = 0x40;
const UNDERSCORE: u32 = 0x5f;
const BRACE: u32 = 0x7b;
const BAR: u32 = 0x7c;
/** From an ASCII character to its full-width form. */
const FULL_WIDTH: u32 = 0xfee0;

/** For each byte, all ones if a sign or white space starts with it. A line break lacks the lowest bit. */
const STARTS: usize = memory.data(256);
for (let byte: u32 = 0; byte < 256; byte++) {
  const startsWideSpace = byte === 0xc2 || byte - 0xe1 < 3 || byte === 0xef;
  if (isSign(byte) || (byte < 0x80 && isSpace(byte)) || startsWideSpace)
    store<i8>(STARTS + byte, isLineEnd(byte) ? -2 : -1);
}

/** Not zero if a formula may start at `at`. */
export function formulaStart(at: usize): u32 {
  return <u32>(<i32>load<i8>(<usize>load<u8>(at), STARTS));
}

function isSign(point: u32): bool {
  return point === EQUALS || point === PLUS || point === MINUS || point === AT;
}

function isLineEnd(point: u32): bool {
  return point === LF || point === CR || point === 0x2028 || point === 0x2029;
}

/** As `\s` in JavaScript. */
function isSpace(point: u32): bool {
  if (point < 0x80) return point === SPACE || point - TAB < 5;
  const isWide = point - 0x2000 < 11 || point === 0x202f || point === 0x205f || point === 0x3000;
  return isWide || isLineEnd(point) || point === 0xa0 || point === 0x1680 || point === 0xfeff;
}

function isLetterAt(at: usize): bool {
  return lowerCaseAt(at) - 0x61 < 26;
}

/** The code point that starts at `at`; 0 inside a character, and for one of four bytes. */
function pointAt(at: usize): u32 {
  const first = byteAt(at);
  if (first < 0x80) return first;
  if ((first & 0xe0) === 0xc0) return ((first & 31) << 6) | (byteAt(at + 1) & 63);
  return (first & 0xf0) === 0xe0 ? ((first & 15) << 12) | ((byteAt(at + 1) & 63) << 6) | (byteAt(at + 2) & 63) : 0;
}

function afterSpaces(at: usize, end: usize): usize {
  while (at < end && isSpace(pointAt(at))) at += byteAt(at) < 0x80 ? 1 : byteAt(at) < 0xe0 ? 2 : 3;
  return at;
}

function startsOperand(at: usize): bool {
  const byte = byteAt(at);
  const isWord = isLetterAt(at) || digitAt(at) <= 9 || byte === UNDERSCORE;
  const opens = byte === QUOTE || byte === APOSTROPHE || byte === PARENTHESIS || byte === BRACE;
  return isWord || opens || byte === DOLLAR || byte === POINT || (isSign(byte) && byte !== EQUALS);
}

/** Whether the first word calls a function, as `SUM(`, or another program, as `cmd|…!`. */
function holdsCall(start: usize, end: usize): bool {
  let bar = end;
  for (let at = start; at + 1 < end && !isSpace(pointAt(at)); at++) {
    if (!isLetterAt(at)) continue;
    if (byteAt(at + 1) === PARENTHESIS) return true;
    if (byteAt(at + 1) === BAR) bar = min(bar, at + 1);
  }
  for (let at = bar; at < end && !isLineEnd(pointAt(at)); at++) if (byteAt(at) === BANG) return true;
  return false;
}

function isFormula(start: usize, end: usize): bool {
  const sign = afterSpaces(start, end);
  if (sign === end || !isSign(byteAt(sign))) return false;
  if (byteAt(sign) !== EQUALS) return holdsCall(sign + 1, end);
  const operand = afterSpaces(sign + 1, end);
  return operand < end && startsOperand(operand);
}

/** Lists the rows that hold a formula, and returns how many. */
export function listFormulas(cells: usize, rows: i32, rowNumbers: usize): i32 {
  let count = 0;
  for (let row = 0; row < rows; row++) {
    const start = startOf(cellAt(cells, row));
    const length = lengthOf(cellAt(cells, row));
    if ((formulaStart(start) & length) !== 0 && isFormula(start, start + length)) setWord(rowNumbers, count++, row);
  }
  return count;
}

/**
 * Whether a formula may start in one of the fields from `first` to `last`, in the tables that `scanRows` wrote. The
 * writer copies them in one piece, and so sees only the first byte of the first.
 */
export function rawFieldsMayBeFormulas(
  rowStarts: usize,
  fieldEnds: usize,
  rows: i32,
  columns: i32,
  first: i32,
  last: i32,
  quotedRows: usize,
  count: i32,
): bool {
  const stride = (<usize>columns) << 2;
  const span = (<usize>(last - first)) << 2;
  let seen: u32 = 0;
  for (let row = 0, ends = fieldEnds + ((<usize>first) << 2); row < rows; row++, ends += stride) {
    let end = ends;
    for (; end + 12 < ends + span; end += 16) {
      seen |= startAfter(load<u32>(end)) | startAfter(load<u32>(end, 4));
      seen |= startAfter(load<u32>(end, 8)) | startAfter(load<u32>(end, 12));
    }
    for (; end < ends + span; end += 4) seen |= startAfter(load<u32>(end));
  }
  // Outside quotes, a line break is the end of an empty field.
  seen &= 1;
  for (let i = 0; i < count; i++) {
    const row = wordAt(quotedRows, i);
    for (let field = first; field <= last; field++) {
      const start = (field === 0 ? wordAt(rowStarts, row) : wordAt(fieldEnds, row * columns + field - 1)) + 1;
      if (byteAt(start) === QUOTE) seen |= startAfter(start);
    }
  }
  return seen !== 0;
}

/** As `formulaStart`, for the byte after `at`. */
function startAfter(at: usize): u32 {
  return <u32>load<u8>(<usize>load<u8>(at, 1), STARTS);
}

/** Copies `cells`, with an apostrophe before each formula, and each text that some spreadsheet might take for one. */
export function escapeFormulaCells(cells: usize, rows: i32, text: usize, out: usize): void {
  let to = text;
  for (let row = 0; row < rows; row++) {
    const start = startOf(cellAt(cells, row));
    const length = lengthOf(cellAt(cells, row));
    if (length > 0 && formulaStart(start) !== 0 && needsApostrophe(start, start + length)) {
      setCell(cellAt(out, row), to, length + 1);
      to = append(put(to, APOSTROPHE), start, length);
    } else {
      setCell(cellAt(out, row), start, length);
    }
  }
}

function needsApostrophe(start: usize, end: usize): bool {
  const first = pointAt(start);
  return (
    isSign(first) ||
    isSign(first - FULL_WIDTH) ||
    first === TAB ||
    first === LF ||
    first === CR ||
    isFormula(start, end)
  );
}
