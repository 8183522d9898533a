import { JobError } from '../columns/errors';
import { valueWriter } from '../values/conversion';
import type { DateParameter } from './declarations';

const DAY = 86_400_000;
const CLOCK_UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };
const CALENDAR_DAYS: Record<string, number> = { d: 1, w: 7 };
const CALENDAR_MONTHS: Record<string, number> = { mo: 1, M: 1, y: 12 };
const [EARLIEST, LATEST] = [Date.UTC(1900, 0), Date.UTC(9999, 0)];

const writer = (mask: string, timeZone: string) =>
  valueWriter({ name: 'date', type: 'date', format: [mask], timeZone, mayRound: true });

export function formatDateParameter({ offset = '', format, timeZone }: DateParameter, now: Date): string {
  let instant = now.getTime();
  for (const [, digits, unit = ''] of offset.matchAll(/([+-]?\d+)([a-z]+)/gi)) {
    const [amount, length] = [Number(digits), CLOCK_UNITS[unit]];
    instant = length ? requireInRange(instant + amount * length) : shiftByCalendar(instant, amount, unit, timeZone);
  }
  return writer(format, timeZone)(instant);
}

function requireInRange(instant: number): number {
  if (instant >= EARLIEST && instant < LATEST) return instant;
  throw JobError.at(['offset'], 'leads outside the years 1900 to 9998; make it smaller');
}

/** Keeps the time on the zone's clock, so that yesterday is yesterday on a day of 23 or 25 hours too. */
function shiftByCalendar(instant: number, amount: number, unit: string, timeZone: string): number {
  const write = writer("yyyy-MM-dd'T'HH:mm:ss.SSS'Z'", timeZone);
  const clockAt = (at: number) => Date.parse(write(at));
  const days = CALENDAR_DAYS[unit];
  const from = clockAt(instant);
  const clock = requireInRange(
    days ? from + amount * days * DAY : addMonths(from, amount * (CALENDAR_MONTHS[unit] ?? 0)),
  );
  const [before, after] = [clock - DAY, clock + DAY].map((near) => clock - (clockAt(near) - near)) as [number, number];
  // A time that the clocks skipped becomes the one after it.
  return clockAt(before) !== clock && clockAt(after) === clock ? after : before;
}

/** A day that the other month lacks becomes its last. */
function addMonths(clock: number, months: number): number {
  const date = new Date(clock);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months);
  return date.getUTCDate() === day ? date.getTime() : date.setUTCDate(0);
}
