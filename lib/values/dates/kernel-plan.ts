// What the plans of the date kernels share.
import type { Cache } from '../convert/kernel';
import type { DateMask, DatePart } from './mask';
import type { Zone } from './zone';

/** In the order of the kernels' `Field`, each under the letter that shows it. */
export const FIELDS = ['y', 'M', 'd', 'H', 'm', 's', 'S', 'E', 'X', 'yy', 'h', 'a'];

const SAME_FIELD: Record<string, string> = { L: 'M', u: 'E', Z: 'X' };

export const fieldOf = ({ letter, count }: DatePart): string =>
  letter === 'y' && count === 2 ? 'yy' : (SAME_FIELD[letter] ?? letter);

export const fieldBits = (fields: readonly string[]): number =>
  fields.reduce((bits, field) => bits | (1 << FIELDS.indexOf(field)), 0);

/** The kernels know every part, and no two compete to set the year, the day or the hour. */
export function saysEachFieldOnce({ parts }: DateMask): boolean {
  const fields = new Set(parts.map(fieldOf));
  if (fields.size < parts.length || [...fields].some((field) => !FIELDS.includes(field))) return false;
  const compete = (a: string, b: string) => fields.has(a) && fields.has(b);
  const alone = (field: string, partner: string) => fields.has(field) && !fields.has(partner);
  return !compete('y', 'yy') && !compete('H', 'h') && !alone('a', 'h') && !alone('E', 'd');
}

const SPAN_SLOTS = 1 << 14;
const SPAN_BYTES = 16;
const SPAN_KEY_BASE = 1 << 30;

/** The first field of every plan. */
export function zoneSpans(zone: Zone): Cache | 0 {
  if (zone.isUtc) return 0;
  const slot = (key: number) => {
    const { before, after, change } = zone.span(key - SPAN_KEY_BASE);
    return [key, before, after, change];
  };
  return { name: zone.id, bytes: SPAN_SLOTS * SPAN_BYTES, slot };
}
