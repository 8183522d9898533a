// The names that `z` writes and reads: `CET`, or `Central European Standard Time`.
import { type Spelling, spellings } from './locale';
import { offsetText, WINTER_AND_SUMMER, Zone } from './zone';

/** `Intl` knows an abbreviation only in the regions that use it. */
const ENGLISH_LOCALES = ['en-US', 'en-GB', 'en-AU', 'en-IN', 'en-CA', 'en-SG', 'en-HK', 'en-ZA'];
const ABBREVIATING_LOCALES = [...ENGLISH_LOCALES, 'ja-JP', 'pt-BR', 'ru-RU'];

/** Besides the column's own zone, the names of these are read. */
const COMMON_ZONES = [
  'UTC',
  ...['New_York', 'Chicago', 'Denver', 'Los_Angeles', 'Anchorage', 'Halifax', 'Sao_Paulo'].map(
    (city) => `America/${city}`,
  ),
  ...['London', 'Lisbon', 'Berlin', 'Athens'].map((city) => `Europe/${city}`),
  ...['Kolkata', 'Singapore', 'Hong_Kong', 'Tokyo'].map((city) => `Asia/${city}`),
  ...['Perth', 'Adelaide', 'Sydney'].map((city) => `Australia/${city}`),
  ...['Honolulu', 'Auckland'].map((city) => `Pacific/${city}`),
];

const written = new Map<string, string>();

export function zoneName(zone: Zone, instant: number, locale: string, long: boolean): string {
  if (zone.isUtc && !long) return 'UTC';
  const offset = zone.offsetAt(instant);
  const year = Math.min(Math.max(new Date(instant).getUTCFullYear(), 1899), 2100);
  const key = [zone.id, locale, long, offset, year].join();
  const name = written.get(key) ?? lookUp(zone, instant, locale, long) ?? `GMT${offsetText(offset, 3)}`;
  written.set(key, name);
  return name;
}

function lookUp(zone: Zone, instant: number, locale: string, long: boolean): string | undefined {
  const options = { timeZone: zone.id, timeZoneName: long ? 'long' : 'short', numberingSystem: 'latn' } as const;
  for (const id of long ? [locale] : [locale, ...ABBREVIATING_LOCALES]) {
    const parts = new Intl.DateTimeFormat(id, options).formatToParts(instant);
    const name = parts.find(({ type }) => type === 'timeZoneName')?.value;
    if (name && !/\d/.test(name)) return name;
  }
  return undefined;
}

/** Converts a wall time in the named zone to an instant. */
export type NamedZone = (wall: number) => number;

/** The names of the column's own zone come first, and follow its history. */
export function zoneSpellings(own: Zone, locale: string): Spelling<NamedZone>[] {
  const zones = [own, ...COMMON_ZONES.map((id) => Zone.of(id))];
  const forms = [
    [locale, true],
    [locale, false],
    ['en-US', false],
  ] as const;
  const entries = zones.flatMap((zone) =>
    WINTER_AND_SUMMER.flatMap((sample) =>
      forms.map(([id, long]): Spelling<NamedZone> => {
        const name = zoneName(zone, sample, id, long);
        const instantAt = (wall: number) => {
          const local = zone.instantAt(wall);
          return zone === own && zoneName(zone, local, id, long) === name ? local : wall - zone.offsetAt(sample);
        };
        return [name, instantAt];
      }),
    ),
  );
  return spellings(entries);
}
