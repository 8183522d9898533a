// Wall times of the years 1000 to 9999, and their fields.
import { setWord, wordAt } from '../cell';

export const MINUTE: u32 = 60_000;
export const HOUR: u32 = 60 * MINUTE;
export const DAY: u32 = 24 * HOUR;

/** In the order of `FIELDS` in the kernels' date plans. */
export enum Field {
  Year,
  Month,
  Day,
  Hour,
  Minute,
  Second,
  Millisecond,
  Microsecond,
  Weekday,
  Offset,
  YearOfCentury,
  ClockHour,
  Half,
}

/** The date being read or written. */
export const FIELDS: usize = memory.data(64, 16);

export function field(which: Field): u32 {
  return wordAt(FIELDS, which);
}

export function setField(which: Field, value: u32): void {
  setWord(FIELDS, which, value);
}

/** What a field is when a mask leaves it out. */
export function defaultOf(which: Field): u32 {
  return which === Field.Year ? 1970 : <u32>(which <= Field.Day);
}

/** Days are counted from 1 March of the year 0, so that a leap day is the last of its year. */
const DAYS_TO_1970: i64 = 719_468;
const YEAR_1000: i64 = -30_610_224_000_000;
const YEAR_10000: i64 = 253_402_300_800_000;
const DAYS_IN_400_YEARS: u32 = 146_097;
const DAYS_IN_4_YEARS: u32 = 1461;
const DAYS_IN_5_MONTHS: u32 = 153;

export function weekdayOf(wall: i64): u32 {
  return ((<u32>(<u64>(wall + DAYS_TO_1970 * DAY) / DAY) + 2) % 7) + 1;
}

/** Sets year, month and day, and returns the milliseconds into that day. */
export function splitDay(wall: i64): u32 {
  const elapsed = <u64>(wall + DAYS_TO_1970 * DAY);
  const days = <u32>(elapsed / DAY);
  const century = (4 * days + 3) / DAYS_IN_400_YEARS;
  const inCentury = (4 * days + 3 - century * DAYS_IN_400_YEARS) | 3;
  const year = inCentury / DAYS_IN_4_YEARS;
  const inYear = (inCentury - year * DAYS_IN_4_YEARS) >> 2;
  const fromMarch = (5 * inYear + 2) / DAYS_IN_5_MONTHS;
  const nextYear = <u32>(fromMarch >= 10);
  setField(Field.Year, 100 * century + year + nextYear);
  setField(Field.Month, fromMarch + 3 - 12 * nextYear);
  setField(Field.Day, inYear - (DAYS_IN_5_MONTHS * fromMarch + 2) / 5 + 1);
  return <u32>elapsed - days * DAY;
}

export function splitTime(time: u32): void {
  const seconds = time / 1000;
  const minutes = time / MINUTE;
  const hours = time / HOUR;
  setField(Field.Hour, hours);
  setField(Field.Minute, minutes - hours * 60);
  setField(Field.Second, seconds - minutes * 60);
  setField(Field.Millisecond, time - seconds * 1000);
}

/** More than any date lies before 1970, so that adding it lets an unsigned division round down. */
const MILLISECONDS_BIAS: i64 = 9_000_000_000_000_000;

/** Sets the microsecond, and returns the instant's whole milliseconds, which zones and wall times count in. */
export function splitInstant(instant: i64): i64 {
  const millis = <i64>(<u64>(instant + MILLISECONDS_BIAS * 1000) / 1000) - MILLISECONDS_BIAS;
  setField(Field.Microsecond, <u32>(instant - millis * 1000));
  return millis;
}

export function inKnownYears(wall: i64): bool {
  return wall >= YEAR_1000 && wall < YEAR_10000;
}

/** Returned when there is no such wall time or instant. */
export const NO_TIME: i64 = i64.MIN_VALUE;

/** The wall time of the fields from year to millisecond, if there is such a time. */
export function joinWall(): i64 {
  const year = field(Field.Year);
  const month = field(Field.Month);
  const day = field(Field.Day);
  if (year - 1000 > 8999 || month - 1 > 11 || (day - 1 >= 28 && day - 1 >= daysIn(year, month))) return NO_TIME;
  if (field(Field.Hour) > 23 || field(Field.Minute) > 59 || field(Field.Second) > 59) return NO_TIME;
  if (field(Field.Millisecond) > 999) return NO_TIME;
  const beforeMarch = <u32>(month < 3);
  const years = year - beforeMarch;
  const inYear = (DAYS_IN_5_MONTHS * (month - 3 + 12 * beforeMarch) + 2) / 5 + day - 1;
  const centuries = years / 100;
  const days = ((DAYS_IN_4_YEARS * years) >> 2) - centuries + (centuries >> 2) + inYear;
  const time = field(Field.Hour) * HOUR + field(Field.Minute) * MINUTE + field(Field.Second) * 1000;
  return (<i64>days - DAYS_TO_1970) * DAY + time + field(Field.Millisecond);
}

function daysIn(year: u32, month: u32): u32 {
  if (month !== 2) return 30 + ((month + (month >> 3)) & 1);
  return 28 + <u32>(year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0));
}
