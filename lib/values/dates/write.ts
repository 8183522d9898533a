import type { Column } from '../../columns/column';
import { quote } from '../../columns/errors';
import { BadValue } from '../../columns/row-errors';
import { withoutTrailingZeros } from '../numbers/decimal';
import { microsOf, millisOf } from './calendar';
import { epochWriter } from './epoch';
import { fieldValue } from './fields';
import { isoText } from './iso';
import { type DateMask, type DatePart, firstNamed, isNumber, namesWritten, parseDateMask } from './mask';
import { maskParser } from './read-mask';
import { offsetText, Zone } from './zone';
import { zoneName } from './zone-names';

type WriteDate = (instant: bigint) => string;

export function dateWriter(column: Column): WriteDate {
  if (column.epoch) return epochWriter(column);
  const zone = Zone.of(column.timeZone);
  const [source, ...others] = column.format ?? [];
  if (source === undefined) return (instant) => isoText(instant, zone);
  const mask = parseDateMask(source, column);
  const write = maskWriter(mask);
  if (column.mayRound) {
    // Only the first writes, but a mistake in any is reported.
    for (const other of others) parseDateMask(other, column);
    return write;
  }

  const read = maskParser(mask, false);
  return (instant) => {
    const text = write(instant);
    if (read(text) === instant) return text;
    const millis = millisOf(instant);
    const cause = `would be written as ${quote(text)} by the mask it was read with, ${quote(source)}`;
    const remedy =
      zone.instantAt(zone.wallAt(millis)) === millis
        ? 'widen that mask'
        : `the clocks of ${zone.id} show that time twice, so add XXX to that mask`;
    const hint = `${remedy}, or give a format for writing, which may drop a part`;
    throw new BadValue('loses-precision', `${isoText(instant, zone)} ${cause}; ${hint}`);
  };
}

function maskWriter(mask: DateMask): WriteDate {
  const writers = mask.parts.map((part) => ({ write: partWriter(part, mask), after: part.after }));
  return (instant) => {
    const wall = new Date(mask.zone.wallAt(millisOf(instant)));
    let text = mask.before;
    for (const { write, after } of writers) text += write(wall, instant) + after;
    return text;
  };
}

export function partWriter(part: DatePart, mask: DateMask): (wall: Date, instant: bigint) => string {
  const { letter, count } = part;
  const { zone, locale } = mask;
  if (letter === 'z') return (_, instant) => zoneName(zone, millisOf(instant), locale.id, count >= 4);
  if (letter === 'Z' || letter === 'X') {
    return (_, instant) => {
      const offset = zone.offsetAt(millisOf(instant));
      return letter === 'Z' ? offsetText(offset, 2) : offset === 0 ? 'Z' : offsetText(offset, count);
    };
  }
  if (part.isFraction) {
    return (wall, instant) => {
      const digits = String(wall.getUTCMilliseconds() * 1000 + microsOf(instant)).padStart(6, '0');
      return (mask.mayRound ? digits.slice(0, count) : withoutTrailingZeros(digits)).padEnd(count, '0');
    };
  }
  if (!isNumber(part)) {
    const names = namesWritten(part, mask);
    return (wall) => names[fieldValue(letter, wall, locale.weeks) - firstNamed(part)] as string;
  }
  const inCentury = count === 2 && (letter === 'y' || letter === 'Y');
  return (wall) => {
    const value = fieldValue(letter, wall, locale.weeks);
    const digits = String(Math.abs(inCentury ? value % 100 : value)).padStart(count, '0');
    return value < 0 ? `-${digits}` : digits;
  };
}
