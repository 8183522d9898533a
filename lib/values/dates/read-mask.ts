import { digitsEnd, NO_MATCH, type Parse, ParseFailure } from '../masks/parse';
import { allZeros } from '../numbers/decimal';
import { instantOf, isInstant, modulo } from './calendar';
import { fieldValue, wallResolver } from './fields';
import { type Spelling, spellingAt } from './locale';
import { CENTURY_START, type DateMask, type DatePart, isNumber, isZone, namesRead, touchesNumber } from './mask';
import { offsetOf, type Zone } from './zone';
import { type NamedZone, zoneSpellings } from './zone-names';

/** What the parts have read so far. */
interface Reading {
  readonly text: string;
  at: number;
  readonly values: number[];
  micros: number;
  /** Set if the text names its own zone or offset. */
  instantAt?: NamedZone;
}

type ReadPart = (reading: Reading) => ParseFailure | undefined;

export const TRAILING_TEXT = new ParseFailure('text follows the date');
export const NO_SUCH_DATE = new ParseFailure('there is no such date or time');
export const TOO_FINE = new ParseFailure('it has digits below a microsecond', 'type: string keeps them');
const SHORT_YEAR = new ParseFailure('the year has too few digits', 'use yy in the format for two-digit years');
const LONG_MILLISECONDS = new ParseFailure(
  'S counts milliseconds, up to 999, unless it follows a point or comma',
  'put a point before the fraction in a replace step, and in the format',
);

export const skippedTime = (zone: Zone): ParseFailure =>
  new ParseFailure(
    `the clocks of ${zone.id} skip that time`,
    'check timeZone, or set lenient: true to move it forward',
  );

export function maskParser(mask: DateMask, lenient: boolean): Parse<bigint> {
  const { zone, locale, before, parts } = mask;
  const readers = parts.map((part, index) => {
    if (isZone(part)) return zoneReader(part, mask);
    if (part.isFraction) return fractionReader(part, touchesNumber(mask, index), lenient);
    return isNumber(part) ? numberReader(part, touchesNumber(mask, index), lenient) : nameReader(part, mask);
  });
  const letters = parts.filter((part) => !isZone(part)).map(({ letter }) => letter);
  const resolve = wallResolver(letters, locale.weeks);
  const shows = (wall: number, values: readonly number[]) => {
    const date = new Date(wall);
    return letters.every((letter, index) => fieldValue(letter, date, locale.weeks) === values[index]);
  };

  return (text) => {
    if (!text.startsWith(before)) return NO_MATCH;
    const reading: Reading = { text, at: before.length, values: [], micros: 0 };
    for (const [index, { after }] of parts.entries()) {
      const failure = (readers[index] as ReadPart)(reading);
      if (failure) return failure;
      if (!text.startsWith(after, reading.at)) return NO_MATCH;
      reading.at += after.length;
    }
    const wall = resolve(reading.values);
    if (!isInstant(wall)) return NO_SUCH_DATE;
    const millis = reading.instantAt ? reading.instantAt(wall) : zone.instantAt(wall);
    const instant = instantOf(millis, reading.micros);
    if (lenient) return instant;
    if (reading.at < text.length) return TRAILING_TEXT;
    if (!shows(wall, reading.values)) return NO_SUCH_DATE;
    // A day whose midnight is skipped still fits a mask with no time in it.
    const moved = !reading.instantAt && zone.wallAt(millis) !== wall;
    return moved && !shows(zone.wallAt(millis), reading.values) ? skippedTime(zone) : instant;
  };
}

function afterBlanks({ text, at }: Reading): number {
  let start = at;
  while (text[start] === ' ' || text[start] === '\t') start++;
  return start;
}

function numberReader({ letter, count }: DatePart, fixedWidth: boolean, lenient: boolean): ReadPart {
  const isYear = letter === 'y' || letter === 'Y';
  return (reading) => {
    const { text } = reading;
    const limit = fixedWidth ? reading.at + count : text.length;
    const start = afterBlanks(reading);
    const first = text[start] === '-' ? start + 1 : start;
    const end = digitsEnd(text, first, limit);
    if (end === first || limit > text.length) return NO_MATCH;
    const value = Number(text.slice(start, end));
    if (!lenient && isYear && end - first < Math.min(count, 4)) return SHORT_YEAR;
    if (!lenient && letter === 'S' && value > 999) return LONG_MILLISECONDS;
    const inCentury = isYear && count <= 2 && first === start && end - first === 2;
    reading.values.push(inCentury ? CENTURY_START + modulo(value - CENTURY_START, 100) : value);
    reading.at = end;
    return undefined;
  };
}

const MAX_FRACTION_DIGITS = 9;
const LONG_FRACTION = new ParseFailure('its fraction has over nine digits', 'give the format an S for each');

function fractionReader({ count }: DatePart, fixedWidth: boolean, lenient: boolean): ReadPart {
  return (reading) => {
    const { text, at } = reading;
    const end = digitsEnd(text, at, fixedWidth ? at + count : text.length);
    if (end === at) return NO_MATCH;
    if (!lenient && end - at > Math.max(count, MAX_FRACTION_DIGITS)) return LONG_FRACTION;
    const digits = text.slice(at, end).padEnd(6, '0');
    if (!lenient && !allZeros(digits.slice(6))) return TOO_FINE;
    reading.values.push(Number(digits.slice(0, 3)));
    reading.micros = Number(digits.slice(3, 6));
    reading.at = end;
    return undefined;
  };
}

function nameReader(part: DatePart, mask: DateMask): ReadPart {
  const names = namesRead(part, mask);
  return (reading) => {
    const found = spellingAt(reading.text, reading.at, names, part.after);
    if (!found)
      return new ParseFailure(
        `no ${mask.locale.id} name fits ${part.letter.repeat(part.count)}`,
        'check format and locale',
      );
    reading.values.push(found[1]);
    reading.at += found[0].length;
    return undefined;
  };
}

const ISO_OFFSETS = [/Z|([+-])(\d\d)/y, /Z|([+-])(\d\d)(\d\d)/y, /Z|([+-])(\d\d):(\d\d)/y];
const GENERAL_OFFSETS = [/([+-])(\d\d)(\d\d)/y, /GMT([+-])(\d\d?):(\d\d)/iy, /(?:GMT|UTC)(?![+-])/iy];

function zoneReader({ letter, count }: DatePart, { zone, locale }: DateMask): ReadPart {
  const forms = letter === 'X' ? ISO_OFFSETS.slice(count - 1, count) : GENERAL_OFFSETS;
  let names: Spelling<NamedZone>[] | undefined;
  return (reading) => {
    const start = afterBlanks(reading);
    for (const form of forms) {
      form.lastIndex = start;
      const [found, sign, hours, minutes] = form.exec(reading.text) ?? [];
      const offset = offsetOf(sign, hours, minutes);
      if (found === undefined || Number.isNaN(offset)) continue;
      reading.instantAt = (wall) => wall - offset;
      reading.at = start + found.length;
      return undefined;
    }
    if (letter === 'X' || /^(GMT|UTC)?[+-]/i.test(reading.text.slice(start))) return NO_MATCH;
    names ??= zoneSpellings(zone, locale.id);
    const named = spellingAt(reading.text, start, names);
    if (!named) return new ParseFailure('the name of its zone is not known', 'set timeZone to that zone');
    reading.instantAt = named[1];
    reading.at = start + named[0].length;
    return undefined;
  };
}
