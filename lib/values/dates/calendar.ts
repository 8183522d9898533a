// The Gregorian calendar, for all years. A `day` counts days from 1970-01-01, and a `wall` time is what the clocks
// of some zone show, counted in milliseconds as if that zone were UTC. A date's value is an `instant`: microseconds
// since 1970, in a bigint. Calendars and zones work on its milliseconds, which a number holds exactly.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Just inside what `Date` holds, so that the instant has a wall time and a week in every zone. */
const MAX_INSTANT = 8.6e15;

export const isInstant = (milliseconds: number): boolean => Math.abs(milliseconds) <= MAX_INSTANT;

export const instantOf = (millis: number, micros = 0): bigint => BigInt(millis) * 1000n + BigInt(micros);

/** The microseconds past the instant's millisecond, from 0 to 999. */
export const microsOf = (instant: bigint): number => modulo(Number(instant % 1000n), 1000);

/** Rounded down, before 1970 too. */
export const millisOf = (instant: bigint): number => Number((instant < 0n ? instant - 999n : instant) / 1000n);

export const modulo = (value: number, size: number): number => ((value % size) + size) % size;

/** Months count from 1. A month or day past its end rolls over. */
export const dayOf = (year: number, month: number, dayOfMonth: number): number =>
  new Date(0).setUTCFullYear(year, month - 1, dayOfMonth) / DAY;

/** A day that the other month lacks becomes its last. */
export function addMonths(wall: number, months: number): number {
  const date = new Date(wall);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months);
  return date.getUTCDate() === day ? date.getTime() : date.setUTCDate(0);
}

/** Monday is 1, and Sunday 7. */
export const weekdayOf = (day: number): number => modulo(day + 3, 7) + 1;

export const weekdayOnOrAfter = (day: number, weekday: number): number => day + modulo(weekday - weekdayOf(day), 7);

export interface WeekRule {
  readonly firstDay: number;
  /** How many days of a year or month its first week must hold. */
  readonly minimalDays: number;
}

/** Where week 1 starts, of the year or month that starts on `day`. */
export const firstWeekStart = (day: number, { firstDay, minimalDays }: WeekRule): number =>
  weekdayOnOrAfter(day + minimalDays - 7, firstDay);

export const weekNumber = (day: number, periodStart: number, rule: WeekRule): number =>
  Math.floor((day - firstWeekStart(periodStart, rule)) / 7) + 1;

/** The year to which the day's week belongs. */
export function weekYearOf(day: number, year: number, rule: WeekRule): number {
  if (day >= firstWeekStart(dayOf(year + 1, 1, 1), rule)) return year + 1;
  return day >= firstWeekStart(dayOf(year, 1, 1), rule) ? year : year - 1;
}
