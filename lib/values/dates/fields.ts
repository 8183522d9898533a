// Between a wall time and the numbers that a mask's letters stand for.
import {
  DAY,
  dayOf,
  firstWeekStart,
  HOUR,
  MINUTE,
  modulo,
  type WeekRule,
  weekdayOf,
  weekdayOnOrAfter,
  weekNumber,
  weekYearOf,
} from './calendar';

export function fieldValue(letter: string, wall: Date, weeks: WeekRule): number {
  const year = wall.getUTCFullYear();
  const day = Math.floor(wall.getTime() / DAY);
  switch (letter) {
    case 'G':
      return year > 0 ? 1 : 0;
    case 'y':
      return year > 0 ? year : 1 - year;
    case 'Y':
      return weekYearOf(day, year, weeks);
    case 'M':
    case 'L':
      return wall.getUTCMonth() + 1;
    case 'w':
      return weekNumber(day, dayOf(weekYearOf(day, year, weeks), 1, 1), weeks);
    case 'W':
      return weekNumber(day, day - wall.getUTCDate() + 1, weeks);
    case 'D':
      return day - dayOf(year, 1, 0);
    case 'd':
      return wall.getUTCDate();
    case 'F':
      return Math.ceil(wall.getUTCDate() / 7);
    case 'E':
    case 'u':
      return weekdayOf(day);
    case 'a':
      return wall.getUTCHours() < 12 ? 0 : 1;
    case 'H':
      return wall.getUTCHours();
    case 'k':
      return wall.getUTCHours() || 24;
    case 'K':
      return wall.getUTCHours() % 12;
    case 'h':
      return wall.getUTCHours() % 12 || 12;
    case 'm':
      return wall.getUTCMinutes();
    case 's':
      return wall.getUTCSeconds();
    default:
      return wall.getUTCMilliseconds();
  }
}

/** Where any of some letters last stands in a mask, from 1; 0 if none does. */
type Rank = (letters: string) => number;
/** The number read for any of some letters. */
type Get = (letters: string, otherwise: number) => number;

/**
 * Makes a wall time of the numbers read for `letters`, rolling over any that is too large.
 * Where letters say the same thing twice, the later ones win, as in Java's `Calendar`.
 */
export function wallResolver(letters: readonly string[], weeks: WeekRule): (values: readonly number[]) => number {
  const ranks = new Map<string, number>();
  const rank: Rank = (some) => {
    if (!ranks.has(some)) ranks.set(some, letters.findLastIndex((letter) => some.includes(letter)) + 1);
    return ranks.get(some) as number;
  };
  const dayFrom = dayResolver(rank, weeks);
  const halfDay = rank('Hk') === 0 || rank('Hk') < together(rank('hK'), rank('a'));
  const hourLetter = letters[rank(halfDay ? 'hK' : 'Hk') - 1];
  const meansZero = hourLetter === 'h' ? 12 : hourLetter === 'k' ? 24 : 0;
  return (values) => {
    const get: Get = (some, otherwise) => (rank(some) > 0 ? (values[rank(some) - 1] as number) : otherwise);
    const shown = get(halfDay ? 'hK' : 'Hk', 0);
    const hour = (shown === meansZero ? 0 : shown) + (halfDay ? get('a', 0) * 12 : 0);
    return dayFrom(get) * DAY + hour * HOUR + get('m', 0) * MINUTE + get('s', 0) * 1000 + get('S', 0);
  };
}

/** The rank of two letters that count only as a pair. */
const together = (a: number, b: number): number => (a > 0 && b > 0 ? Math.max(a, b) : 0);

function dayResolver(rank: Rank, weeks: WeekRule): (get: Get) => number {
  const year = (get: Get) => (get('G', 1) === 1 ? get('y', 1970) : 1 - get('y', 1970));
  const monthDay = (get: Get, day: number) => dayOf(year(get), get('ML', 1), day);
  const inWeek = (get: Get, start: number, week: number) =>
    weekdayOnOrAfter(start + 7 * (week - 1), get('Eu', weeks.firstDay));

  if (rank('Y') > rank('y')) {
    return (get) => {
      const weekday = get('Eu', 1);
      const rolled = (weekday - 1 - modulo(weekday - 1, 7)) / 7;
      return inWeek(get, firstWeekStart(dayOf(get('Y', 1970), 1, 1), weeks), get('w', 1) + rolled);
    };
  }
  switch (decidingLetter(rank)) {
    case 'D':
      return (get) => dayOf(year(get), 1, get('D', 1));
    case 'w':
      return (get) => inWeek(get, firstWeekStart(dayOf(year(get), 1, 1), weeks), get('w', 1));
    case 'W':
      return (get) => inWeek(get, firstWeekStart(monthDay(get, 1), weeks), get('W', 1));
    case 'F':
      return (get) => inWeek(get, monthDay(get, 1), get('F', 1));
    default:
      return (get) => monthDay(get, get('d', 1));
  }
}

/** The letter that picks the day: the latest of `d`, `D`, and a week together with a weekday. */
function decidingLetter(rank: Rank): string {
  const latest = (letters: string[]) => letters.reduce((best, letter) => (rank(letter) > rank(best) ? letter : best));
  const day = latest(['d', 'D']);
  const week = latest(['F', 'W', 'w']);
  if (rank(day) > 0) return rank(day) > together(rank(week), rank('Eu')) ? day : week;
  return rank(week) > 0 || rank('Eu') > 0 ? week : 'd';
}
