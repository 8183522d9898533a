import { byteAt, COLON, digitAt, LETTER_Z, MINUS, PLUS } from './ascii';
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

@unmanaged
export class DateReader extends Zoned {
  @inline
  putInstant(wall: i64, hasOffset: bool, cell: usize, to: usize): usize {
    if (wall === NO_TIME) return DECLINED;
    const instant = hasOffset ? wall - <i32>field(Field.Offset) : this.spans === 0 ? wall : this.instantAt(wall);
    store<f64>(to, <f64>instant);
    return instant === NO_TIME ? DECLINED : finish(cell, to, to + 8);
  }
}
