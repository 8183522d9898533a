// Plans the kernels that read and write numbers.
import { type Column, ROUNDINGS } from '../../columns/column';
import type { Heap } from '../../kernels/heap';
import type { Cache, Kernel } from '../convert/kernel';
import { numberMasks } from './mask';
import { doubtsPoint } from './scan';
import { type NumberLayout, numberWriter } from './write';

/** The kernel takes values shorter than this. */
const PLACES = 32;
const LANES = 16;
const NO_DIGIT = 0x80;
const SLOT_BYTES = 8;

export function numberWritingKernel(layout: NumberLayout, isDouble: boolean): Kernel | undefined {
  const { scale, impliedDecimals } = layout;
  const moved = scale + impliedDecimals;
  // A double's percentage is multiplied in floating point, which moving its digits would not match.
  if (layout.exponentDigits > 0 || (isDouble && scale > 0) || moved >= PLACES) return undefined;
  const overpunch = layout.sign === 'overpunch';
  // The kernel takes the last byte for the last digit.
  if (overpunch && layout.positive.suffix !== '') return undefined;
  const filledDecimals = layout.keepsScale ? PLACES : layout.minFraction + moved;
  const keptDecimals = Math.min(layout.maxFraction + scale, PLACES);
  const write = numberWriter({ ...layout, sign: overpunch ? undefined : layout.sign }, false);
  const stencils: Cache = {
    name: JSON.stringify(layout),
    bytes: (moved + 2) * 2 * PLACES * PLACES * SLOT_BYTES,
    slot: (outline, { heap }) => makeStencil(heap, outline, write),
  };
  const rounding = ROUNDINGS.indexOf(layout.rounding ?? 'unnecessary');
  const plan = [stencils, isDouble, filledDecimals, keptDecimals, moved + 1, rounding, overpunch];
  const baseBytes = Math.max(...['10', '-10'].map((ten) => Buffer.byteLength(write(ten))));
  // Each further digit adds at most itself and a group symbol.
  const perByte = 1 + (layout.groupSize && Buffer.byteLength(layout.group));
  return { name: 'writeNumbers', plan, room: { perRow: baseBytes + Buffer.byteLength(layout.decimal), perByte } };
}

/** A value made of `digit` that has this outline: its length, the position of its point and its leading zeros. */
function sample(outline: number, digit: string): string {
  const [length, point, zeros] = [outline % PLACES, (outline >> 5) % PLACES, outline >> 11];
  const digits = '0'.repeat(zeros).padEnd(length > point ? length - 1 : length, digit);
  return digits.length > point ? `${digits.slice(0, point)}.${digits.slice(point)}` : digits;
}

/**
 * A stencil has three SIMD vectors for each 16 bytes of text: a shuffle of the value's first 16 bytes, a shuffle of the
 * rest, and the fixed bytes. It is found by writing two samples: the bytes that differ are the value's digits.
 */
function makeStencil(heap: Heap, outline: number, write: (value: string) => string): [address: number, length: number] {
  const sign = (outline >> 10) % 2 === 1 ? '-' : '';
  const ones = sample(outline, '1');
  const text = Buffer.from(write(sign + ones));
  const other = Buffer.from(write(sign + sample(outline, '2')));
  const { address } = heap.reserve(Math.ceil(text.length / LANES) * 3 * LANES);
  let place = -1;
  for (const [index, byte] of text.entries()) {
    const fixed = byte === other[index];
    if (!fixed) place = ones.indexOf('1', place + 1);
    const lane = address + Math.floor(index / LANES) * 3 * LANES + (index % LANES);
    heap.bytes[lane] = fixed ? NO_DIGIT : place;
    heap.bytes[lane + LANES] = fixed || place < LANES ? NO_DIGIT : place - LANES;
    heap.bytes[lane + 2 * LANES] = fixed ? byte : 0;
  }
  return [address, text.length];
}

/** With more implied decimals, every value would be too long for the kernel. */
const MAX_IMPLIED = 29;

/** For the column's first mask; a row that needs a later one takes the general path. */
export function numberReadingKernel(column: Column): Kernel | undefined {
  const [{ positive, negative, decimal, group, groupSize, scale, sign }] = numberMasks(column);
  const { type, impliedDecimals = 0 } = column;
  const signs = [positive, negative].map(({ prefix, suffix }) => [prefix, suffix]);
  const affixes = signs.flat();
  // The kernel strips the affixes first, which is safe only if none looks like part of a number.
  const ambiguous = affixes.some((affix) => /\d/.test(affix) || affix.includes(decimal));
  const overpunch = sign === 'overpunch';
  if (scale > 0 || impliedDecimals > MAX_IMPLIED || ambiguous || (overpunch && affixes.join('') !== ''))
    return undefined;
  const takesCanonical = affixes.join() === ',,-,' && decimal === '.' && impliedDecimals === 0;
  const trims = affixes.every((affix) => affix === affix.trim());
  const flags = [type === 'integer', type === 'number', takesCanonical, trims, overpunch, doubtsPoint(column)];
  const plan = [...flags, ...signs, decimal, group, groupSize, impliedDecimals];
  return { name: 'readNumbers', plan, room: { perRow: '-0.'.length + impliedDecimals, perByte: 1 } };
}
