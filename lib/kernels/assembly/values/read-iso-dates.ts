// ISO 8601 in its usual widths. Up to the seconds, every digit has a fixed place, so all are read at once.
import { beforeAll, byteAt, COLON, LETTER_T, MINUS, nonDigitsIn, POINT, SPACE, ZERO } from './ascii';
import { FIELDS, Field, joinWall, setField } from './calendar';
import { convertCells, DECLINED, finish } from './convert';
import { DateReader, readFraction, readOffset } from './date-reader';

const DATE_END: usize = 10;
const MINUTE_END: usize = 16;
const SECOND_END: usize = 19;

@unmanaged
class IsoReader extends DateReader {
  @inline
  convert(start: usize, end: usize, cell: usize, to: usize): usize {
    if (byteAt(end - 1) === SPACE) end = beforeAll(SPACE, start, end);
    if (start === end) return finish(cell, to, to);
    // A hyphen, a point or a slash, which are neighbours in ASCII.
    const joint = byteAt(start + 4);
    if (joint - MINUS > 2 || byteAt(start + 7) !== joint) return DECLINED;
    let at = start + DATE_END;
    let shown = i32x4(-1, -1, 0, 0);
    if (at < end) {
      if ((byteAt(at) !== SPACE && byteAt(at) !== LETTER_T) || byteAt(start + 13) !== COLON) return DECLINED;
      const hasSeconds = start + MINUTE_END < end && byteAt(start + MINUTE_END) === COLON;
      at = start + (hasSeconds ? SECOND_END : MINUTE_END);
      shown = hasSeconds ? i32x4(-1, -1, -1, 0xffff) : i32x4(-1, -1, -1, 0);
    }
    const text = i8x16.shuffle(
      v128.load(start),
      v128.load(start, 16),
      0,
      1,
      2,
      3,
      5,
      6,
      8,
      9,
      11,
      12,
      14,
      15,
      17,
      18,
      0,
      0,
    );
    if ((nonDigitsIn(text) & i8x16.bitmask(shown)) !== 0) return DECLINED;
    setFields(v128.and(i8x16.sub(text, i8x16.splat(<i8>ZERO)), shown));

    if (at < end && at === start + SECOND_END && byteAt(at) === POINT) at = readFraction(at + 1, end);
    const hasOffset = at !== DECLINED && at < end;
    if (hasOffset) at = readOffset(at, end - at === 3 ? 1 : end - at === 5 ? 2 : 3);
    return at === end ? this.putInstant(inline.always(joinWall()), hasOffset, cell, to) : DECLINED;
  }
}

/** From the digits yyyyMMddHHmmss00. */
function setFields(digits: v128): void {
  const pairs = i16x8.shr_u(i16x8.mul(digits, i16x8.splat(10 * 256 + 1)), 8);
  const early = i8x16.shuffle(pairs, i8x16.splat(0), 0, 1, 2, 3, 4, 5, 16, 16, 6, 7, 16, 16, 8, 9, 16, 16);
  v128.store(FIELDS, i32x4.dot_i16x8_s(early, i16x8(100, 1, 1, 0, 1, 0, 1, 0)));
  setField(Field.Minute, i16x8.extract_lane_u(pairs, 5));
  setField(Field.Second, i16x8.extract_lane_u(pairs, 6));
  setField(Field.Millisecond, 0);
  setField(Field.Microsecond, 0);
}

export function readIsoDates(plan: usize, cells: usize, row: i32, rows: i32, out: usize, to: usize): i32 {
  return convertCells(changetype<IsoReader>(plan), cells, row, rows, out, to);
}
