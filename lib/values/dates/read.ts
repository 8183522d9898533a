import type { Column } from '../../columns/column';
import { badMask } from '../masks/characters';
import { firstFit, fits, type Parse } from '../masks/parse';
import { isoParser } from './iso';
import { parseDateMask } from './mask';
import { maskParser } from './read-mask';
import { Zone } from './zone';

/** Text to an instant. */
export function dateParser(column: Column): Parse<bigint> {
  const { format, timeZone, lenient = false } = column;
  if (!format) return firstFit([isoParser(Zone.of(timeZone), lenient)]);
  return firstFit(
    format.map((source) => {
      const mask = parseDateMask(source, column);
      const has = (letter: string) => mask.parts.some((part) => part.letter === letter);
      if (has('Y') && !has('w')) {
        throw badMask(source, 'has Y, the year of a week, but no week w; write yyyy for the calendar year');
      }
      return maskParser(mask, lenient);
    }),
  );
}

const FULL_YEAR_MASKS = ['M/d/yyyy', 'd/M/yyyy', 'd.M.yyyy', 'yyyy/M/d', 'yyyy-M-d', 'd-M-yyyy', 'd-MMM-yyyy'];
const COMMON_MASKS = [...FULL_YEAR_MASKS, 'M/d/yy', 'd/M/yy', 'd.M.yy'];
const COMMON_TIMES = ['', ' H:mm', ' H:mm:ss', ' h:mm a', ' h:mm:ss a'];

const replaceLetters = (mask: string, replace: (run: string) => string): string =>
  mask.replace(/'[^']*'|([A-Za-z])\1*/g, (run) => (run.startsWith("'") ? run : replace(run)));

const SWAPS: Record<string, string> = { d: 'M', dd: 'MM', M: 'd', MM: 'dd' };
const LIKELY_TYPOS: Record<string, string> = { h: 'H', hh: 'HH', D: 'd', DD: 'dd' };

/** For a text that cannot be read, suggests options that would read it. */
export function dateHints(column: Column): (text: string) => string | undefined {
  const tryMask = (mask?: string) => ({
    mask,
    parse: dateParser({ ...column, lenient: false, format: mask ? [mask] : undefined }),
  });
  const varied = (changes: Record<string, string>) =>
    (column.format ?? []).map((mask) => tryMask(replaceLetters(mask, (run) => changes[run] ?? run)));
  const swapped = varied(SWAPS);
  const corrected = varied(LIKELY_TYPOS);
  const common = COMMON_MASKS.flatMap((date) => COMMON_TIMES.map((time) => tryMask(date + time)));
  const iso = tryMask().parse;
  const lenient = dateParser({ ...column, lenient: true });

  return (text) => {
    const fitting = (tries: typeof common) =>
      tries
        .filter(({ parse }) => fits(parse, text))
        .slice(0, 2)
        .map(({ mask }) => mask)
        .join(' or ');
    const swap = fitting(swapped);
    if (swap) return `day and month may be swapped: try format: ${swap}`;
    if (fits(iso, text)) return 'remove the format, to read ISO 8601';
    const other = fitting(corrected) || fitting(common);
    if (other) return `try format: ${other}`;
    return fits(lenient, text)
      ? 'check the format, or set lenient: true to roll dates over and ignore what follows them'
      : undefined;
  };
}
