import type { Column } from '../../columns/column';
import { CELL_BYTES } from '../../columns/vector';
import type { Cache, Kernel } from '../convert/kernel';
import { FIELDS, fieldBits, fieldOf, saysEachFieldOnce, zoneSpans } from './kernel-plan';
import {
  CENTURY_START,
  type DateMask,
  type DatePart,
  isNumber,
  isZone,
  namesWritten,
  parseDateMask,
  touchesNumber,
} from './mask';
import { partWriter } from './write';
import { Zone } from './zone';

/** The fields that decide a part's text, and how many values each may have. */
const VALUES: Record<string, number> = { y: 10_000, M: 13, d: 32, H: 24, m: 60, s: 60, S: 1000, E: 8, X: 2 * 24 * 4 };
const DECIDED_BY: Record<string, string> = { yy: 'y', G: 'y', F: 'd', h: 'H', k: 'H', K: 'H', a: 'H' };

const decidingField = (part: DatePart): string => DECIDED_BY[fieldOf(part)] ?? fieldOf(part);

/** The values that a mask may be given: any, or only those that it writes back whole. */
interface Reach {
  readonly unshown: readonly string[];
  readonly firstYear: number;
  readonly years: number;
  readonly hours: number;
}

const ANY_VALUE: Reach = { unshown: [], firstYear: 0, years: 10_000, hours: 24 };

export function dateWritingKernel(column: Column): Kernel | undefined {
  const source = column.format?.[0];
  const spans = zoneSpans(Zone.of(column.timeZone));
  if (source === undefined)
    return { name: 'writeIsoDates', plan: [spans], room: { perRow: '2024-03-09T14:05:00.000Z'.length } };
  const mask = parseDateMask(source, column);
  const fields = mask.parts.map(decidingField);
  const reach = column.mayRound ? ANY_VALUE : wholeReach(mask);
  if (!reach || fields.some((field) => !(field in VALUES))) return undefined;
  const parts = mask.parts.flatMap((part, index) => [
    FIELDS.indexOf(decidingField(part)),
    pieces(mask, part, index === 0 ? mask.before : ''),
  ]);
  const { unshown, firstYear, years, hours } = reach;
  return {
    name: 'writeDates',
    plan: [
      spans,
      parts,
      fields.length,
      fieldBits([...fields, ...unshown]),
      fieldBits(unshown),
      firstYear,
      years,
      hours,
    ],
    room: { perRow: mask.parts.reduce((sum, part) => sum + longestText(part, mask), Buffer.byteLength(source)) },
  };
}

function pieces(mask: DateMask, part: DatePart, before: string): Cache {
  const write = partWriter(part, mask);
  const { zone, locale, parts } = mask;
  return {
    name: JSON.stringify([before, part, locale.id, parts.length === 1]),
    bytes: (VALUES[decidingField(part)] as number) * CELL_BYTES,
    slot: (_, vector, row) => {
      const instant = vector.instant(row);
      const { address, size } = vector.heap.constant(
        before + write(new Date(zone.wallAt(instant)), instant) + part.after,
      );
      return [address, size];
    },
  };
}

function longestText(part: DatePart, mask: DateMask): number {
  if (isNumber(part) || isZone(part)) return Math.max(part.count, '+00:00'.length);
  return Math.max(...namesWritten(part, mask).map((name) => Buffer.byteLength(name)));
}

/** Unset for a mask that only reading its text back can judge. */
function wholeReach(mask: DateMask): Reach | undefined {
  if (!saysEachFieldOnce(mask) || mask.parts.some((part, index) => blurs(part, touchesNumber(mask, index))))
    return undefined;
  const has = (field: string) => mask.parts.some((part) => fieldOf(part) === field);
  const shown = mask.parts.map(decidingField);
  return {
    ...ANY_VALUE,
    unshown: [...'yMdHmsS'].filter((field) => !shown.includes(field)),
    ...(has('yy') && { firstYear: CENTURY_START, years: 100 }),
    ...(has('h') && !has('a') && { hours: 12 }),
  };
}

/** The part may run into the digits after it, or leave out an offset's minutes. */
function blurs(part: DatePart, touches: boolean): boolean {
  const fullWidth = fieldOf(part) === 'y' ? 4 : part.letter === 'S' ? 3 : 2;
  return (
    /^\d/.test(part.after) ||
    (isNumber(part) && touches && part.count < fullWidth) ||
    (part.letter === 'X' && part.count === 1)
  );
}
