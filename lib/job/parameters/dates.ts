import { JobError } from '../../columns/errors';
import { valueWriter } from '../../values/convert/conversion';
import { DAY, HOUR, MINUTE } from '../../values/dates/calendar';
import { Zone } from '../../values/dates/zone';
import type { DateParameter } from './declarations';

const CLOCK_UNITS: Record<string, number> = { s: 1000, m: MINUTE, h: HOUR };
const [EARLIEST, LATEST] = [Date.UTC(1900, 0), Date.UTC(9999, 0)];

export function formatDateParameter({ offset = '', format, timeZone }: DateParameter, now: Date): string {
  const zone = Zone.of(timeZone);
  let instant = now.getTime();
  for (const [, digits, unit = ''] of offset.matchAll(/([+-]?\d+)([a-z]+)/gi)) {
    const [amount, length] = [Number(digits), CLOCK_UNITS[unit]];
    // Days and months keep the time on the zone's clock, so yesterday is yesterday after a day of 23 hours too.
    instant = length
      ? requireInRange(instant + amount * length)
      : zone.instantAt(requireInRange(moveByCalendar(zone.wallAt(instant), amount, unit)));
  }
  return valueWriter({ name: 'date', type: 'date', format: [format], timeZone, mayRound: true })(instant);
}

function requireInRange(time: number): number {
  if (time >= EARLIEST && time < LATEST) return time;
  throw JobError.at(['offset'], 'invalid-option', 'leads outside the years 1900 to 9998; make it smaller');
}

function moveByCalendar(wall: number, amount: number, unit: string): number {
  if (unit === 'd' || unit === 'w') return wall + amount * (unit === 'w' ? 7 : 1) * DAY;
  return addMonths(wall, amount * (unit === 'y' ? 12 : 1));
}

/** A day that the other month lacks becomes its last. */
function addMonths(wall: number, months: number): number {
  const date = new Date(wall);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months);
  return date.getUTCDate() === day ? date.getTime() : date.setUTCDate(0);
}
