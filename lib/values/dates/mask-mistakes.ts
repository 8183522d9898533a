// Masks that Java accepts, but that give a wrong date. Most are the letters of another mask language.
import { quote } from '../../columns/errors';
import { badMask, replaceRuns } from '../masks/characters';
import type { Zone } from './zone';

/** A run of one letter, and the literal text after it. */
interface Run {
  readonly letter: string;
  readonly count: number;
  readonly after: string;
}

interface Mistake {
  readonly problem: string;
  /** The letter that was probably meant, if the run at `at` is this mistake. */
  readonly meant: (run: Run, at: number, runs: readonly Run[], has: (letters: string) => boolean) => string | false;
}

const HOURS = 'HkKh';
const isAny = (run: Run | undefined, letters: string): boolean => run !== undefined && letters.includes(run.letter);

/** Nothing, one character, or punctuation. Anything longer is a word that leads on to another part. */
const SEPARATOR = /^(.|\P{L}*)$/su;

function isMonthForMinute({ letter, count }: Run, before: Run | undefined): boolean {
  if (letter !== 'M' || !before || !isAny(before, HOURS)) return false;
  return count === 2 ? SEPARATOR.test(before.after) : count === 1 && before.after === ':';
}

function isMinuteForMonth(at: number, runs: readonly Run[], has: (letters: string) => boolean): boolean {
  if (!has('yd') || has('ML')) return false;
  const minutes = runs.flatMap(({ letter }, index) => (letter === 'm' ? [index] : []));
  if (minutes.length === 1) return !has(`${HOURS}s`) || (isAny(runs[at - 1], 'yd') && isAny(runs[at + 1], 'yd'));
  const outsideTime = minutes.find((index) => !isAny(runs[index - 1], HOURS) && !isAny(runs[index + 1], 's'));
  return at === (outsideTime ?? minutes[0]);
}

/** Each sees the mask as those before it have corrected it, so `YYYY-mm-DD HH:MM:SS` comes out whole. */
const MISTAKES: readonly Mistake[] = [
  {
    problem: 'Y, the year of a week, but no week w',
    meant: ({ letter }, _at, _runs, has) => letter === 'Y' && !has('w') && 'y',
  },
  {
    problem: 'M, the month, straight after the hour',
    meant: (run, at, runs) => isMonthForMinute(run, runs[at - 1]) && 'm',
  },
  {
    problem: 'S, a part of a second, but no second s',
    meant: ({ letter }, at, runs, has) => letter === 'S' && !has('s') && at === firstOf(runs, 'S') && 's',
  },
  {
    problem: 'm, the minute, but no month M',
    meant: ({ letter }, at, runs, has) => letter === 'm' && isMinuteForMonth(at, runs, has) && 'M',
  },
  {
    problem: 'D, the day of the year, beside a month',
    meant: ({ letter, count }, _at, _runs, has) => letter === 'D' && count <= 2 && has('ML') && !has('d') && 'd',
  },
  {
    problem: 'an hour of the 12-hour clock, but no a for AM or PM',
    meant: (run, _at, _runs, has) => isAny(run, 'hK') && !has('a') && 'H',
  },
];

const firstOf = (runs: readonly Run[], letter: string): number => runs.findIndex((run) => run.letter === letter);

/** The mask's first mistake, if it has any, and the mask with all of them corrected. */
export function findMistake(source: string, given: readonly Run[]): { problem: string; likely: string } | undefined {
  let runs = given;
  let first: string | undefined;
  for (const { problem, meant } of MISTAKES) {
    const letters = new Set(runs.map(({ letter }) => letter));
    const has = (some: string) => [...some].some((letter) => letters.has(letter));
    runs = runs.map((run, at, all) => {
      const letter = meant(run, at, all, has);
      if (letter) first ??= problem;
      return letter ? { ...run, letter } : run;
    });
  }
  if (first === undefined) return undefined;
  let at = 0;
  const likely = replaceRuns(source, (text) => {
    const { letter, count } = runs[at++] as Run;
    // Three or more S are a real fraction, whose seconds were left out.
    return text.startsWith('S') && letter === 's' && count > 2 ? `ss.${text}` : letter.repeat(count);
  });
  return { problem: first, likely: likely.replace('mm.ss.S', 'mm:ss.S') };
}

const ZULU = /(?:^|[\s\d])(Z)(?!\p{L})/u;
const UTC_LABEL = /(?<!\p{L})(UTC|GMT)(?![\p{L}+-])|(\+00:?00)/u;

/** Literal text may say that the time is UTC only if it is. */
export function refuseFalseUtc(source: string, runs: readonly Run[], zone: Zone): void {
  if (zone.isUtcByAnyName) return;
  // In `'GMT'Z` the label only leads in to the offset.
  const showsZone = runs.some((run) => isAny(run, 'zZX'));
  for (const { after } of runs) {
    const label = ZULU.exec(after)?.[1] ?? (showsZone ? undefined : UTC_LABEL.exec(after)?.[0]);
    if (label === undefined) continue;
    const hint = 'set timeZone: UTC, or write XXX in its place for the real offset';
    throw badMask(
      source,
      `labels the time as UTC with the plain text ${quote(label)}, but it is in ${zone.id}; ${hint}`,
    );
  }
}
