// The mask language of Java's SimpleDateFormat.
import type { FormatOptions } from '../../columns/column';
import { badMask, maskCharacters } from '../masks/characters';
import { type DateLocale, dateLocale, type Names, type Spelling, spellings } from './locale';
import { Zone } from './zone';

const LETTERS = 'GyYMLwWDdFEuaHkKhmsSzZX';

/** `yy` reads a year of the century that starts here. It is fixed, so that no result depends on the clock. */
export const CENTURY_START = 1950;

/** A run of one letter, and the literal text after it. */
export interface DatePart {
  readonly letter: string;
  readonly count: number;
  readonly after: string;
}

export interface DateMask {
  readonly source: string;
  readonly before: string;
  readonly parts: readonly DatePart[];
  readonly locale: DateLocale;
  readonly zone: Zone;
}

export function parseDateMask(source: string, options: FormatOptions): DateMask {
  let before = '';
  const parts: { letter: string; count: number; after: string }[] = [];
  for (const { text, quoted } of maskCharacters(source)) {
    const last = parts.at(-1);
    if (quoted || !/[A-Za-z]/.test(text)) {
      if (last) last.after += text;
      else before += text;
    } else if (!LETTERS.includes(text)) {
      throw badMask(source, `has the letter ${text}, which means nothing in a date mask; quote it, as '${text}'`);
    } else if (last?.letter === text && last.after === '') last.count++;
    else parts.push({ letter: text, count: 1, after: '' });
  }
  if (parts.length === 0) throw badMask(source, 'is not a date mask: it has no letter, such as in yyyy-MM-dd');
  if (parts.some(({ letter, count }) => letter === 'X' && count > 3))
    throw badMask(source, 'has more than three X in a row');
  return { source, before, parts, locale: dateLocale(options.locale), zone: Zone.of(options.timeZone) };
}

export const isZone = ({ letter }: DatePart): boolean => 'zZX'.includes(letter);

const isMonth = ({ letter }: DatePart): boolean => letter === 'M' || letter === 'L';

export const isNumber = (part: DatePart): boolean => (isMonth(part) ? part.count < 3 : !'GEazZX'.includes(part.letter));

/** Only between numbers that touch does a letter's count limit the digits read. */
export function touchesNumber({ parts }: DateMask, index: number): boolean {
  const next = parts[index + 1];
  return parts[index]?.after === '' && next !== undefined && isNumber(next);
}

/** Months and weekdays count from 1; eras and AM/PM from 0. */
export const firstNamed = ({ letter }: DatePart): number => (letter === 'G' || letter === 'a' ? 0 : 1);

function namesOf(part: DatePart, { locale, parts }: DateMask): Names {
  if (isMonth(part)) return part.letter === 'L' || parts.length === 1 ? locale.monthsAlone : locale.months;
  return part.letter === 'E' ? locale.weekdays : part.letter === 'a' ? locale.dayPeriods : locale.eras;
}

export const namesWritten = (part: DatePart, mask: DateMask): readonly string[] =>
  namesOf(part, mask)[part.count >= 4 ? 'long' : 'short'];

export function namesRead(part: DatePart, mask: DateMask): Spelling<number>[] {
  const forms = isMonth(part) ? [mask.locale.months, mask.locale.monthsAlone] : [namesOf(part, mask)];
  const lists = new Set(forms.flatMap(({ long, short }) => [long, short]));
  return spellings(
    [...lists].flatMap((names) => names.map((name, index) => [name, index + firstNamed(part)] as const)),
  );
}
