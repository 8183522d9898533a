import { beforeAll, byteAt, COLON, digitAt, digitsEnd, LETTER_Z, MINUS, PLUS, ZERO } from './ascii';
import { Field, field, HOUR, MINUTE, NO_TIME, setField } from './calendar';
import { DECLINED, finish } from './convert';
import { Zoned } from './zone';

/** An offset's form is the count of its X, or this for the letter Z. */
const ALWAYS_SIGNED: u32 = 4;

/** Too large for any field if either byte is not a digit. */
function twoDigitsAt(at: usize): u32 {
  return max(digitAt(at), digitAt(at + 1)) > 9 ? 100 : digitAt(at) * 10 + digitAt(at + 1);
}

/** Sets the offset, and returns where its text ends, which may be past the value's end. */
export function readOffset(at: usize, form: u32): usize {
  const sign = byteAt(at);
  setField(Field.Offset, 0);
  if (sign === LETTER_Z && form !== ALWAYS_SIGNED) return at + 1;
  const length: usize = form === 1 ? 3 : form === 3 ? 6 : 5;
  const hours = twoDigitsAt(at + 1);
  const minutes = form === 1 ? 0 : twoDigitsAt(at + length - 2);
  if ((sign !== PLUS && sign !== MINUS) || hours > 23 || minutes > 59) return DECLINED;
  if (form === 3 && byteAt(at + 3) !== COLON) return DECLINED;
  setField(Field.Offset, (hours * HOUR + minutes * MINUTE) * (sign === MINUS ? -1 : 1));
  return at + length;
}

function digitBefore(at: usize, end: usize): u32 {
  return at < end ? digitAt(at) : 0;
}

function threeDigitsBefore(at: usize, end: usize): u32 {
  return digitBefore(at, end) * 100 + digitBefore(at + 1, end) * 10 + digitBefore(at + 2, end);
}

/** Sets the millisecond and the microsecond from the digits after a point, and returns where they end. */
export function readFraction(start: usize, end: usize): usize {
  const last = digitsEnd(start, end);
  if (last === start || last > start + 9) return DECLINED;
  if (last > start + 6 && beforeAll(ZERO, start, last) > start + 6) return DECLINED;
  setField(Field.Millisecond, inline.always(threeDigitsBefore(start, last)));
  setField(Field.Microsecond, last > start + 3 ? threeDigitsBefore(start + 3, last) : 0);
  return last;
}

@unmanaged
export class DateReader extends Zoned {
  @inline
  putInstant(wall: i64, hasOffset: bool, cell: usize, to: usize): usize {
    if (wall === NO_TIME) return DECLINED;
    const instant = hasOffset ? wall - <i32>field(Field.Offset) : this.spans === 0 ? wall : this.instantAt(wall);
    store<i64>(to, instant * 1000 + field(Field.Microsecond));
    return instant === NO_TIME ? DECLINED : finish(cell, to, to + 8);
  }
}
