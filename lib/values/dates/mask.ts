// The mask language of Java's SimpleDateFormat.
import type { Column } from '../../columns/column';
import { badMask, maskCharacters } from '../masks/characters';
import {
  calendarSpellings,
  type DateLocale,
  dateLocale,
  monthSpellings,
  type Names,
  type Spelling,
  spellings,
} from './locale';
import { findMistake, refuseFalseUtc } from './mask-mistakes';
import { Zone } from './zone';

const LETTERS = 'GyYMLwWDdFEuaHkKhmsSzZX';
const MAX_MASK_LENGTH = 1000;

/** `yy` reads a year of the century that starts here. It is fixed, so that no result depends on the clock. */
export const CENTURY_START = 1950;

/** A run of one letter, and the literal text after it. */
export interface DatePart {
  readonly letter: string;
  readonly count: number;
  readonly after: string;
  /** Of `S`: it is a fraction of a second, and not a count of milliseconds. */
  readonly isFraction: boolean;
}

export interface DateMask {
  readonly source: string;
  readonly before: string;
  readonly parts: readonly DatePart[];
  readonly locale: DateLocale;
  readonly zone: Zone;
  /** It was given for writing, so a fraction has only as many digits as letters. */
  readonly mayRound: boolean;
}

function splitMask(source: string): Pick<DateMask, 'before' | 'parts'> {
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
  const isFraction = (at: number, count: number) => {
    const lead = parts[at - 1]?.after ?? before;
    // With no point, only `SSS`, or one `S` that stands apart, can be meant as milliseconds.
    return /[.,]$/.test(lead) || (count === 1 ? lead === '' && parts[at - 1]?.letter === 's' : count !== 3);
  };
  return {
    before,
    parts: parts.map((part, at) => ({ ...part, isFraction: part.letter === 'S' && isFraction(at, part.count) })),
  };
}

function refuseMistakes(source: string, parts: readonly DatePart[]): void {
  const mistake = findMistake(source, parts);
  if (!mistake) return;
  const { problem, likely } = mistake;
  const isSound = !findMistake(likely, splitMask(likely).parts);
  const hint = isSound ? `you probably mean ${JSON.stringify(likely)}` : 'write it like yyyy-MM-dd HH:mm:ss.SSS';
  throw badMask(source, `has ${problem}; ${hint}`);
}

export function parseDateMask(source: string, { locale, timeZone, mayRound = false }: Column): DateMask {
  if (source.length > MAX_MASK_LENGTH) throw badMask(source, `is longer than ${MAX_MASK_LENGTH} characters`);
  const { before, parts } = splitMask(source);
  if (parts.length === 0) throw badMask(source, 'is not a date mask: it has no letter, such as in yyyy-MM-dd');
  if (parts.some(({ letter, count }) => letter === 'X' && count > 3))
    throw badMask(source, 'has more than three X in a row');
  const zone = Zone.of(timeZone);
  refuseMistakes(source, parts);
  refuseFalseUtc(source, parts, zone);
  return { source, before, parts, locale: dateLocale(locale), zone, mayRound };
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
  if (isMonth(part)) return monthSpellings(mask.locale);
  const { long, short } = namesOf(part, mask);
  if (part.letter === 'E') return calendarSpellings([long, short]);
  return spellings(long.map((name, index) => [name, index] as const));
}
