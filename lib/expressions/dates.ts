// Calendar arithmetic in a date's own zone. A wall time counts milliseconds as if that zone were UTC.

import { JobError, quote } from '../columns/errors';
import { BadValue } from '../columns/row-errors';
import { addMonths, DAY, dayOf, HOUR, instantOf, MINUTE, microsOf, millisOf, modulo } from '../values/dates/calendar';
import type { Zone } from '../values/dates/zone';

const CLOCK_UNITS = { millisecond: 1, second: 1000, minute: MINUTE, hour: HOUR };
const DAYS_IN = { day: 1, week: 7 };
const MONTHS_IN = { month: 1, quarter: 3, year: 12 };
const UNITS = Object.keys({ ...CLOCK_UNITS, ...DAYS_IN, ...MONTHS_IN });

/** Just one of its lengths is set. */
export interface Unit {
  readonly millis?: number;
  readonly days?: number;
  readonly months?: number;
}

export function unitNamed(name: string): Unit {
  const singular = name.toLowerCase().replace(/s$/, '');
  if (!UNITS.includes(singular)) {
    throw JobError.at([], 'invalid-expression', `${quote(name)} is no unit of time; the units are ${UNITS.join(', ')}`);
  }
  const lengthIn = (lengths: Record<string, number>) => lengths[singular];
  return { millis: lengthIn(CLOCK_UNITS), days: lengthIn(DAYS_IN), months: lengthIn(MONTHS_IN) };
}

export const wallOf = (instant: bigint, zone: Zone): number => zone.wallAt(millisOf(instant));

const [EARLIEST, LATEST] = [dayOf(1, 1, 1) * DAY, dayOf(10_000, 1, 1) * DAY];

function inRange(millis: number, margin = 0): number {
  if (millis >= EARLIEST - margin && millis < LATEST + margin) return millis;
  throw new BadValue('overflow', 'the date leaves the years 1 to 9999');
}

export function addInterval(instant: bigint, count: number, { millis, days, months = 0 }: Unit, zone: Zone): bigint {
  // The calendar would move the earlier of two repeated times to the later.
  if (count === 0) return instant;
  if (millis) {
    const later = inRange(millisOf(instant) + count * millis, DAY);
    inRange(zone.wallAt(later));
    return instantOf(later, microsOf(instant));
  }
  const wall = wallOf(instant, zone);
  const moved = days ? wall + count * days * DAY : addMonths(wall, count * months);
  return instantOf(zone.instantAt(inRange(moved)), microsOf(instant));
}

const monthsAt = (wall: number): number => new Date(wall).getUTCFullYear() * 12 + new Date(wall).getUTCMonth();

/** 1970 began on a Thursday, and a week begins on a Monday. */
const MONDAY = -3;

export function truncate(instant: bigint, { millis, days, months = 1 }: Unit, zone: Zone): bigint {
  const wall = wallOf(instant, zone);
  if (millis) return instantOf(millisOf(instant) - modulo(wall, millis));
  const [day, month] = [Math.floor(wall / DAY), monthsAt(wall)];
  const start = days ? day - modulo(day - MONDAY, days) : dayOf(0, month - modulo(month, months) + 1, 1);
  return instantOf(zone.instantAt(start * DAY));
}

export const lastDay = (instant: bigint, zone: Zone): bigint =>
  instantOf(zone.instantAt(dayOf(0, monthsAt(wallOf(instant, zone)) + 2, 0) * DAY));

/** How many starts of the unit lie between two dates. Weeks, as in DuckDB, are whole sevens of days. */
export function difference(from: bigint, to: bigint, { millis, days, months = 1 }: Unit, zone: Zone): number {
  const between = (count: (instant: bigint) => number) => count(to) - count(from);
  if (days) return Math.trunc(between((instant) => Math.floor(wallOf(instant, zone) / DAY)) / days);
  if (!millis) return between((instant) => Math.floor(monthsAt(wallOf(instant, zone)) / months));
  // One offset for both, so that an hour which the clocks skip is not counted.
  const offset = zone.offsetAt(millisOf(from));
  return between((instant) => Math.floor((millisOf(instant) + offset) / millis));
}
