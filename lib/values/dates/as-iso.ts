// Dates that need no mask because they have one meaning: the year comes first, or the month has a name.
import { dateLocale, monthSpellings } from './locale';

const DAY = String.raw`(?<day>\d\d?)`;
const YEAR = String.raw`(?<year>\d{4})`;
const NAME = String.raw`(?<name>\p{L}\D{0,30}?)`;

const DATES = [
  String.raw`${YEAR}(?<joint>[-./])(?<month>\d\d?)\k<joint>${DAY}`,
  String.raw`${DAY}(?:\. |[-./ ])?${NAME}(?:, |[-./ ])?${YEAR}`,
  `${NAME}[- ]${DAY}(?:, ?|[- ])${YEAR}`,
].map((form) => new RegExp(String.raw`^${form}(?!\d)`, 'u'));

const TIME = /^(?:T|,? )(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?)(?: ?([AP])M\b)?/i;

const twoDigits = (value: string | number): string => String(value).padStart(2, '0');

/** Rewrites such a date, and the time after it, in ISO 8601. Any other text stays as it is. */
export function isoRewriter(locale: string | undefined): (text: string) => string {
  let months: Map<string, number> | undefined;
  return (text) => {
    for (const form of DATES) {
      const match = form.exec(text);
      if (!match?.groups) continue;
      const { year, day = '', name } = match.groups;
      if (name) months ??= new Map(monthSpellings(dateLocale(locale)));
      const month = name ? months?.get(name.toLowerCase()) : match.groups.month;
      if (month) return `${year}-${twoDigits(month)}-${twoDigits(day)}${isoTime(text.slice(match[0].length))}`;
    }
    return text;
  };
}

function isoTime(text: string): string {
  const [found, hour = '', rest, half] = TIME.exec(text) ?? [];
  if (!found || (half && Number(hour) > 12)) return text;
  const hours = half ? (Number(hour) % 12) + (half.toUpperCase() === 'P' ? 12 : 0) : hour;
  return `T${twoDigits(hours)}${rest}${text.slice(found.length)}`;
}
