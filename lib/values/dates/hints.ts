// For a text that is not a date under its column's options, the options that would read it.
import type { Column, Epoch } from '../../columns/column';
import { JobError, orJobError } from '../../columns/errors';
import { replaceRuns } from '../masks/characters';
import { fits, type Parse, ParseFailure } from '../masks/parse';
import { dateParser } from './read';
import { dateWriter } from './write';

const TIMES = ['', ' HH:mm', ' HH:mm:ss', ' HH:mm:ss.S', ' h:mm a', ' h:mm:ss a'];
const withTimes = (...dates: string[]): string[] => dates.flatMap((date) => TIMES.map((time) => date + time));

const DAY_OR_MONTH_FIRST = /^(\d\d?)([-./]?)(\d\d?)\2(\d{4}|(?<=\D)\d\d)(?!\d)/;
const OTHER_MASKS = ['dd-MMM-yy', 'd MMM yy', 'EEE, d MMM yyyy HH:mm:ss Z'];
const DIGIT_MASKS: Record<number, string> = { 6: 'yyyyMM', 12: 'yyyyMMddHHmm', 14: 'yyyyMMddHHmmss' };

const SWAPS: Record<string, string> = { d: 'M', dd: 'MM', M: 'd', MM: 'dd' };
const swapped = (mask: string): string => replaceRuns(mask, (run) => SWAPS[run] ?? run);

/** The unit in which so many digits are a date of our time. */
const likelyEpoch = (digits: number): Epoch =>
  digits <= 6 ? 'excel' : digits <= 11 ? 'seconds' : digits <= 14 ? 'milliseconds' : 'microseconds';

export function dateHints(column: Column): (text: string) => string | undefined {
  const { name, locale, timeZone, format = [] } = column;
  const plain: Column = { name, type: 'date', locale, timeZone };
  const unmasked = dateParser(plain);
  const inWords = dateWriter({ ...plain, locale: undefined, format: ['d MMMM yyyy'], mayRound: true });
  const swaps = format.map(swapped);
  const others = [...withTimes(...format), ...OTHER_MASKS];
  const parsers = new Map<string, Parse<bigint> | JobError>();

  /** The day that the text is under the mask, in words. */
  function dayUnder(mask: string, text: string): string | undefined {
    const parse = parsers.get(mask) ?? orJobError(() => dateParser({ ...plain, format: [mask] }));
    parsers.set(mask, parse);
    const instant = parse instanceof JobError ? undefined : parse(text);
    return instant === undefined || instant instanceof ParseFailure ? undefined : inWords(instant);
  }

  function orderHint(text: string): string | undefined {
    const [, first = '', joint, second = '', year] = DAY_OR_MONTH_FIRST.exec(text) ?? [];
    if (!year) return undefined;
    const [d, M] = first.length + second.length === 4 ? ['dd', 'MM'] : ['d', 'M'];
    const y = 'y'.repeat(year.length);
    for (const time of TIMES) {
      const [dayMask, monthMask] = [[d, M, y].join(joint) + time, [M, d, y].join(joint) + time];
      const [dayFirst, monthFirst] = [dayUnder(dayMask, text), dayUnder(monthMask, text)];
      if (dayFirst && monthFirst)
        return `set format: ${dayMask} if the day is first (${dayFirst}), or ${monthMask} if the month is (${monthFirst})`;
      if (dayFirst || monthFirst) return `try format: ${dayFirst ? dayMask : monthMask}`;
    }
    return undefined;
  }

  function numberHint(text: string): string | undefined {
    const digits = /^-?(\d+)(?:[.,]\d+)?$/.exec(text)?.[1]?.length;
    // Eight digits are a date such as 20240309, and a wrong one if they are not read.
    if (digits === undefined || digits === 8 || column.epoch) return undefined;
    const mask = DIGIT_MASKS[digits];
    if (mask && /^(19|20)/.test(text) && dayUnder(mask, text)) return `try format: ${mask}`;
    return `if it counts days or time, set epoch: ${likelyEpoch(digits)}${column.format ? ' in place of format' : ''}`;
  }

  return (untrimmed) => {
    const text = untrimmed.trim();
    const fitting = (masks: readonly string[]) => masks.find((mask) => dayUnder(mask, text));
    const swap = fitting(swaps);
    if (swap) return `day and month may be swapped: try format: ${swap}`;
    if (fits(unmasked, text)) return `remove the ${column.epoch ? 'epoch' : 'format'}: this date needs none`;
    const other = fitting(others);
    if (other) return `try format: ${other}`;
    const hint = numberHint(text) ?? orderHint(text);
    if (hint || !/^[^\p{L}]{0,4}\p{L}{3}/u.test(text)) return hint;
    return 'give a format that fits and the locale of its names, or list the text under nullIf';
  };
}
