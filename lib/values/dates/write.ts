import type { Column } from '../../columns/column';
import { quote } from '../../columns/errors';
import { BadValue } from '../../columns/row-errors';
import { ParseFailure } from '../masks/parse';
import { microsOf, millisOf } from './calendar';
import { fieldValue } from './fields';
import { isoText } from './iso';
import { type DateMask, type DatePart, firstNamed, isNumber, namesWritten, parseDateMask } from './mask';
import { maskParser } from './read-mask';
import { offsetText, Zone } from './zone';
import { zoneName } from './zone-names';

type WriteDate = (instant: bigint) => string;

export function dateWriter(column: Column): WriteDate {
  const source = column.format?.[0];
  const zone = Zone.of(column.timeZone);
  if (source === undefined) return (instant) => isoText(instant, zone);
  const mask = parseDateMask(source, column);
  const write = maskWriter(mask);
  if (column.mayRound) return write;

  const read = maskParser(mask, false);
  return (instant) => {
    const text = write(instant);
    const back = read(text);
    // Wall times are compared, so neither pass of an hour that the clocks repeat counts as a loss.
    if (
      !(back instanceof ParseFailure) &&
      zone.wallAt(millisOf(back)) === zone.wallAt(millisOf(instant)) &&
      microsOf(back) === microsOf(instant)
    )
      return text;
    const cause = `would be written as ${quote(text)} by the mask it was read with, ${quote(source)}`;
    const hint = 'widen that mask, or give a format for writing, which may drop a part';
    throw new BadValue('loses-precision', `${isoText(instant, zone)} ${cause}; ${hint}`);
  };
}

function maskWriter(mask: DateMask): WriteDate {
  const writers = mask.parts.map((part) => ({ write: partWriter(part, mask), after: part.after }));
  return (instant) => {
    const millis = millisOf(instant);
    const wall = new Date(mask.zone.wallAt(millis));
    let text = mask.before;
    for (const { write, after } of writers) text += write(wall, millis) + after;
    return text;
  };
}

export function partWriter(part: DatePart, mask: DateMask): (wall: Date, instant: number) => string {
  const { letter, count } = part;
  const { zone, locale } = mask;
  if (letter === 'z') return (_, instant) => zoneName(zone, instant, locale.id, count >= 4);
  if (letter === 'Z') return (_, instant) => offsetText(zone.offsetAt(instant), 2);
  if (letter === 'X')
    return (_, instant) => (zone.offsetAt(instant) === 0 ? 'Z' : offsetText(zone.offsetAt(instant), count));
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
