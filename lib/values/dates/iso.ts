// ISO 8601, which is how a date with no mask is written.
import { NO_MATCH, type Parse } from '../masks/parse';
import { allZeros } from '../numbers/decimal';
import { DAY, dayOf, HOUR, instantOf, isInstant, MINUTE, microsOf, millisOf } from './calendar';
import { NO_SUCH_DATE, skippedTime, TOO_FINE, TRAILING_TEXT } from './read-mask';
import { offsetOf, type Zone } from './zone';

const FRACTION = String.raw`(?:[.,](\d+))?`;
const OFFSET = String.raw`(?: ?(Z|UTC|([+-])(\d\d)(?::?(\d\d))?))?`;
const form = (year: string, part: string, dash: string, colon: string) =>
  new RegExp(
    `^(${year})${dash}(${part})${dash}(${part})(?:[T ](${part})(?:${colon}(${part})(?:${colon}(${part})${FRACTION})?)?${OFFSET})?`,
    'i',
  );

const YEAR = String.raw`\d{4}|[+-]\d{6}`;
const EXTENDED = form(YEAR, String.raw`\d\d`, '-', ':');
const LOOSE = form(YEAR, String.raw`\d\d?`, '-', ':');
const BASIC = form(String.raw`\d{4}`, String.raw`\d\d`, '', '');

export function isoParser(zone: Zone, lenient: boolean): Parse<bigint> {
  return (text) => {
    const match = (lenient ? LOOSE : EXTENDED).exec(text) ?? BASIC.exec(text);
    if (!match) return NO_MATCH;
    const [year = 0, month = 0, date = 0, hour = 0, minute = 0, second = 0] = match
      .slice(1, 7)
      .map((part = '0') => Number(part));
    const [fraction = '', hasOffset, sign, hours, minutes] = match.slice(7);
    const day = dayOf(year, month, date);
    const wall =
      day * DAY + hour * HOUR + minute * MINUTE + second * 1000 + Number(fraction.slice(0, 3).padEnd(3, '0'));
    const offset = offsetOf(sign, hours, minutes);
    if (!isInstant(wall - offset)) return NO_SUCH_DATE;
    const millis = hasOffset ? wall - offset : zone.instantAt(wall);
    const instant = instantOf(millis, Number(fraction.slice(3, 6).padEnd(3, '0')));
    const exists = new Date(day * DAY).getUTCMonth() + 1 === month && hour <= 23 && minute <= 59 && second <= 59;
    // A long number, such as a count of seconds, is not a date with text after it.
    if (/^\d{9}/.test(text) && !(lenient && exists)) return NO_MATCH;
    if (lenient) return instant;
    if (match[0].length < text.length) return TRAILING_TEXT;
    if (!exists) return NO_SUCH_DATE;
    if (!allZeros(fraction.slice(6))) return TOO_FINE;
    return !hasOffset && zone.skips(wall, match[4] === undefined) ? skippedTime(zone) : instant;
  };
}

/** With three decimals, or six where three are too few. */
export function utcText(instant: bigint): string {
  const text = new Date(millisOf(instant)).toISOString();
  const micros = microsOf(instant);
  return micros === 0 ? text : `${text.slice(0, -1)}${String(micros).padStart(3, '0')}Z`;
}

/** The date alone at the start of a day in `zone`, and otherwise the instant in UTC. */
export function isoText(instant: bigint, zone: Zone): string {
  const midnight = Math.floor(zone.wallAt(millisOf(instant)) / DAY) * DAY;
  if (instantOf(zone.instantAt(midnight)) !== instant) return utcText(instant);
  return new Date(midnight).toISOString().slice(0, -'T00:00:00.000Z'.length);
}
