// Writes each row as a JSON object.
import { append, BARE_JSON, cellAt, jsonLengthOf, lengthOf, setCell, startOf } from '../cell';
import { specialBytes } from '../scan/json-scan';

/** Filled in by the caller, a word each. */
@unmanaged
class Member {
  cells: usize;
  /** All that comes before the value: a brace or comma, the key and the colon. */
  label: usize;
  labelLength: u32;
  /** Its values get quotes, but for those marked `BARE_JSON`. */
  isString: u32;
}

const MEMBER: usize = 16;
const QUOTE: u8 = 0x22;
const BACKSLASH: u8 = 0x5c;
// Four letters, stored as one word.
const NULL: u32 = 0x6c6c756e;
const UNICODE_ESCAPE: u32 = 0x3030755c;

function letterOf(byte: u8): u8 {
  if (byte >= 32) return byte;
  return byte === 10 ? 0x6e : byte === 13 ? 0x72 : byte === 9 ? 0x74 : byte === 8 ? 0x62 : byte === 12 ? 0x66 : 0;
}

function appendEscape(to: usize, byte: u8): usize {
  const letter = letterOf(byte);
  if (letter !== 0) {
    store<u8>(to, BACKSLASH);
    store<u8>(to, letter, 1);
    return to + 2;
  }
  store<u32>(to, UNICODE_ESCAPE);
  store<u8>(to, 48 + (byte >> 4), 4);
  store<u8>(to, (byte & 15) + ((byte & 15) < 10 ? 48 : 87), 5);
  return to + 6;
}

function appendString(out: usize, start: usize, length: u32): usize {
  const end = start + length;
  let to = out;
  store<u8>(to++, QUOTE);
  for (let at = start; at < end; ) {
    const bytes = v128.load(at);
    v128.store(to, bytes);
    const plain = min<u32>(ctz<u32>(inline.always(specialBytes(bytes)) | 0x10000), <u32>(end - at));
    at += plain;
    to += plain;
    if (plain < 16 && at < end) to = appendEscape(to, load<u8>(at++));
  }
  store<u8>(to, QUOTE);
  return to + 1;
}

/** Writes the rows back to back from `text`, each followed by `closing`, with a cell for each in `out`. */
export function writeObjects(
  members: usize,
  count: i32,
  rows: i32,
  closing: usize,
  closingLength: u32,
  text: usize,
  out: usize,
): void {
  let to = text;
  for (let row = 0; row < rows; row++) {
    const line = to;
    for (let index = 0; index < count; index++) {
      const member = changetype<Member>(members + <usize>index * MEMBER);
      const cell = cellAt(member.cells, row);
      const length = lengthOf(cell);
      const isBare = jsonLengthOf(cell) >= BARE_JSON;
      to = append(to, member.label, member.labelLength);
      if (member.isString && (isBare ? length === 0 : length > 0)) {
        to = inline.always(appendString(to, startOf(cell), length));
      } else if (length > 0) {
        to = append(to, startOf(cell), length);
      } else {
        store<u32>(to, NULL);
        to += 4;
      }
    }
    to = append(to, closing, closingLength);
    setCell(cellAt(out, row), line, <u32>(to - line));
  }
}
