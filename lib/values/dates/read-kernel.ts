import type { Column } from '../../columns/column';
import type { Kernel, Table } from '../convert/kernel';
import { FIELDS, fieldBits, fieldOf, saysEachFieldOnce, zoneSpans } from './kernel-plan';
import { CENTURY_START, isNumber, isZone, namesRead, parseDateMask, touchesNumber } from './mask';
import { Zone } from './zone';

/** The kernel's form for the offset that `Z` reads. */
const ALWAYS_SIGNED = 4;
/** One more than any field has, so that the kernel sees a longer run and declines it. */
const ANY_DIGITS = 5;

/** For the column's first mask; a row that needs a later one takes the general path. */
export function dateReadingKernel(column: Column): Kernel | undefined {
  const source = column.format?.[0];
  const spans = zoneSpans(Zone.of(column.timeZone));
  const room = { perRow: Float64Array.BYTES_PER_ELEMENT };
  if (source === undefined) return { name: 'readIsoDates', plan: [spans], room };
  const mask = parseDateMask(source, column);
  if (!saysEachFieldOnce(mask)) return undefined;
  const parts = mask.parts.flatMap((part, index): Table => {
    const counted = part.letter === 'X' || touchesNumber(mask, index);
    const width = part.letter === 'Z' ? ALWAYS_SIGNED : counted ? part.count : ANY_DIGITS;
    const names = isNumber(part) || isZone(part) ? [] : namesRead(part, mask);
    return [FIELDS.indexOf(fieldOf(part)), width, names.flat(), names.length, part.after];
  });
  const shown = fieldBits(mask.parts.map(fieldOf));
  return { name: 'readDates', plan: [spans, mask.before, parts, mask.parts.length, shown, CENTURY_START], room };
}
