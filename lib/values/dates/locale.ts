import type { WeekRule } from './calendar';

export interface Names {
  readonly long: readonly string[];
  readonly short: readonly string[];
}

/** A locale's names and week rule, for date masks. */
export interface DateLocale {
  readonly id: string;
  /** As inside a full date. */
  readonly months: Names;
  readonly monthsAlone: Names;
  /** From Monday. */
  readonly weekdays: Names;
  readonly dayPeriods: Names;
  readonly eras: Names;
  readonly weeks: WeekRule;
}

const oneForm = (names: readonly string[]): Names => ({ long: names, short: names });

function english(list: string): Names {
  const long = list.split(' ');
  return { long, short: long.map((name) => name.slice(0, 3)) };
}

const MONTHS = english('January February March April May June July August September October November December');

/** Spelled out, because the first use of `Intl` costs a short run a fifth of its time. */
const EN_US: DateLocale = {
  id: 'en-US',
  months: MONTHS,
  monthsAlone: MONTHS,
  weekdays: english('Monday Tuesday Wednesday Thursday Friday Saturday Sunday'),
  dayPeriods: oneForm(['AM', 'PM']),
  eras: oneForm(['BC', 'AD']),
  weeks: { firstDay: 7, minimalDays: 1 },
};

const known = new Map([[EN_US.id, EN_US]]);

export function dateLocale(id = EN_US.id): DateLocale {
  const locale = known.get(id) ?? lookUp(id);
  known.set(id, locale);
  return locale;
}

function lookUp(id: string): DateLocale {
  const formatter = (options: Intl.DateTimeFormatOptions) =>
    new Intl.DateTimeFormat([id, EN_US.id], {
      ...options,
      timeZone: 'UTC',
      calendar: 'gregory',
      numberingSystem: 'latn',
    });
  const parts = (type: Intl.DateTimeFormatPartTypes, options: Intl.DateTimeFormatOptions, instants: number[]) => {
    const format = formatter(options);
    return instants.map((instant) => format.formatToParts(instant).find((part) => part.type === type)?.value ?? '');
  };
  const bothForms = (names: (form: keyof Names) => string[]): Names => ({ long: names('long'), short: names('short') });

  const months = Array.from({ length: 12 }, (_, month) => Date.UTC(2024, month, 15));
  const week = Array.from({ length: 7 }, (_, day) => Date.UTC(2024, 0, day + 1));
  const date = { year: 'numeric', month: 'long', day: 'numeric' } as const;
  const monthsAlone = bothForms((month) => months.map(formatter({ month }).format));
  return {
    id,
    // Where a full date shows the month's number, as in 3月, the name is the one that stands alone.
    months: bothForms((month) =>
      parts('month', { ...date, month }, months).map((name, index) =>
        /^\d*$/.test(name) ? (monthsAlone[month][index] as string) : name,
      ),
    ),
    monthsAlone,
    weekdays: bothForms((weekday) => parts('weekday', { ...date, weekday }, week)),
    dayPeriods: oneForm(
      parts('dayPeriod', { hour: 'numeric', hourCycle: 'h12' }, [Date.UTC(2024, 0, 1, 9), Date.UTC(2024, 0, 1, 15)]),
    ),
    eras: oneForm(parts('era', { ...date, era: 'short' }, [Date.UTC(-100, 0), 0])),
    weeks: weekRule(id),
  };
}

/** Newer versions of Node make `weekInfo` a method, and leave out `minimalDays`. */
function weekRule(id: string): WeekRule {
  type WeekInfo = { firstDay: number; minimalDays?: number };
  const locale = new Intl.Locale(id) as Intl.Locale & { weekInfo: WeekInfo; getWeekInfo?: () => WeekInfo };
  const { firstDay, minimalDays = firstDay === 1 ? 4 : 1 } = locale.getWeekInfo?.() ?? locale.weekInfo;
  return { firstDay, minimalDays };
}

/** A name in lower case, and what it stands for. */
export type Spelling<T> = readonly [name: string, meaning: T];

/** Longest first, so that `June` is found before `Jun`. Of equal names, the first given wins. */
export function spellings<T>(entries: readonly Spelling<T>[]): Spelling<T>[] {
  const lowered = entries.map(([name, meaning]) => [name.toLowerCase(), meaning] as const);
  return lowered.filter(([name]) => name !== '').sort(([a], [b]) => b.length - a.length);
}

/** Each name with its number, from 1. One that ends in a dot is also read without it, and an accent may stand apart. */
export function calendarSpellings(lists: readonly (readonly string[])[]): Spelling<number>[] {
  const names = lists.flatMap((list) => list.map((name, index) => [name, index + 1] as const));
  const dotless = names.map(([name, number]) => [name.replace(/\.$/, ''), number] as const);
  const decomposed = [...names, ...dotless].map(([name, number]) => [name.normalize('NFD'), number] as const);
  const all = spellings([...names, ...dotless, ...decomposed]);
  return all.filter(([name], index) => all.findIndex(([other]) => other === name) === index);
}

/** English locales disagree on these, and so do the versions of each. */
const ENGLISH_SHORT_MONTHS = [MONTHS.short, MONTHS.short.with(8, 'Sept')];

export function monthSpellings({ id, months, monthsAlone }: DateLocale): Spelling<number>[] {
  const english = /^en\b/i.test(id) ? ENGLISH_SHORT_MONTHS : [];
  return calendarSpellings([months.long, months.short, monthsAlone.long, monthsAlone.short, ...english]);
}

/** The longest name at `at`, if possible one that `after` follows: a dot may belong to the name or to the mask. */
export function spellingAt<T>(
  text: string,
  at: number,
  known: readonly Spelling<T>[],
  after = '',
): Spelling<T> | undefined {
  const found = known.filter(([name]) => text.slice(at, at + name.length).toLowerCase() === name);
  return found.find(([name]) => text.startsWith(after, at + name.length)) ?? found[0];
}
