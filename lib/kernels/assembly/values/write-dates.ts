// Instants to text. Under a mask, each part's text depends on one field, so the general path writes it once for each
// value that it is asked for, and the kernel only joins the pieces.
import { append, cellAt, lengthOf, startOf } from '../cell';
import { COLON, LETTER_T, LETTER_Z, MINUS, POINT, put, ZERO } from './ascii';
import {
  DAY,
  defaultOf,
  Field,
  field,
  inKnownYears,
  MINUTE,
  NO_TIME,
  setField,
  splitDay,
  splitInstant,
  splitTime,
  weekdayOf,
} from './calendar';
import { convertCells, DECLINED, finish, want } from './convert';
import { Zoned } from './zone';

const QUARTER_HOUR = 15 * MINUTE;

@unmanaged
class Part {
  field: Field;
  /** A cell for each value of the field: its text, with the mask's own text around it. */
  pieces: usize;
}

@unmanaged
class MaskWriter extends Zoned {
  parts: usize;
  partCount: u32;
  /** A bit for each `Field` that is written or checked. */
  used: u32;
  /** A bit for each `Field` that a lossless mask leaves out. */
  unshown: u32;
  /** The years that such a mask tells apart. */
  firstYear: u32;
  years: u32;
  /** It has no offset, so a time that the clocks repeat must be the later one. */
  onlyLater: u32;

  @inline
  convert(start: usize, _end: usize, cell: usize, to: usize): usize {
    const instant = inline.always(splitInstant(load<i64>(start)));
    const wall = this.wallAt(instant);
    if (!inKnownYears(wall)) return DECLINED;
    if (this.onlyLater) {
      const tomorrow = this.wallAt(instant + DAY);
      if (tomorrow === NO_TIME || (tomorrow < wall + DAY && this.instantAt(wall) !== instant)) return DECLINED;
    }
    const time = inline.always(splitDay(wall));
    if (field(Field.Year) - this.firstYear >= this.years) return DECLINED;
    if (this.used >> Field.Hour) {
      inline.always(splitTime(time));
      // A fraction keeps the zeros of its milliseconds if more digits follow, so those texts have slots of their own.
      if (field(Field.Microsecond) !== 0) setField(Field.Millisecond, field(Field.Millisecond) + 1000);
    }
    if (this.used >> Field.Weekday) {
      // An offset is counted in quarter hours from a day behind UTC.
      const ahead = <u32>(wall - instant) + DAY;
      if (ahead % QUARTER_HOUR !== 0) return DECLINED;
      setField(Field.Offset, ahead / QUARTER_HOUR);
      setField(Field.Weekday, weekdayOf(wall));
    }
    for (let unshown = this.unshown; unshown !== 0; unshown &= unshown - 1) {
      const which = <Field>ctz(unshown);
      if (field(which) !== defaultOf(which)) return DECLINED;
    }

    let next = to;
    for (let index: u32 = 0; index < this.partCount; index++) {
      const part = changetype<Part>(this.parts + index * offsetof<Part>());
      const piece = cellAt(part.pieces, field(part.field));
      const text = startOf(piece);
      const length = lengthOf(piece);
      if (text === 0) return want(piece, index);
      v128.store(next, v128.load(text));
      next = length > 16 ? append(next, text, length) : next + length;
    }
    return finish(cell, to, next);
  }
}

function putTwoDigits(to: usize, value: u32): usize {
  const tens = value / 10;
  store<u16>(to, <u16>(ZERO + tens + ((ZERO + value - tens * 10) << 8)));
  return to + 2;
}

function putThreeDigits(to: usize, value: u32): usize {
  return putTwoDigits(put(to, ZERO + value / 100), value % 100);
}

function putIsoDate(to: usize): usize {
  to = putTwoDigits(putTwoDigits(to, field(Field.Year) / 100), field(Field.Year) % 100);
  to = putTwoDigits(put(to, MINUS), field(Field.Month));
  return putTwoDigits(put(to, MINUS), field(Field.Day));
}

@unmanaged
class IsoWriter extends Zoned {
  @inline
  convert(start: usize, _end: usize, cell: usize, to: usize): usize {
    const instant = inline.always(splitInstant(load<i64>(start)));
    const wall = this.wallAt(instant);
    if (!inKnownYears(wall) || !inKnownYears(instant)) return DECLINED;
    const time = splitDay(wall);
    const dayStart = this.spans === 0 ? wall - time : this.instantAt(wall - time);
    if (dayStart === NO_TIME) return DECLINED;
    const micros = field(Field.Microsecond);
    if (dayStart === instant && micros === 0) return finish(cell, to, putIsoDate(to));
    splitTime(wall === instant ? time : splitDay(instant));
    let next = putTwoDigits(put(putIsoDate(to), LETTER_T), field(Field.Hour));
    next = putTwoDigits(put(next, COLON), field(Field.Minute));
    next = putTwoDigits(put(next, COLON), field(Field.Second));
    next = putThreeDigits(put(next, POINT), field(Field.Millisecond));
    if (micros !== 0) next = putThreeDigits(next, micros);
    return finish(cell, to, put(next, LETTER_Z));
  }
}

export function writeDates(plan: usize, cells: usize, row: i32, rows: i32, out: usize, to: usize): i32 {
  return convertCells(changetype<MaskWriter>(plan), cells, row, rows, out, to);
}

export function writeIsoDates(plan: usize, cells: usize, row: i32, rows: i32, out: usize, to: usize): i32 {
  return convertCells(changetype<IsoWriter>(plan), cells, row, rows, out, to);
}
