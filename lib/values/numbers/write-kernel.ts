import { ROUNDINGS } from '../../columns/column';
import type { Heap } from '../../kernels/heap';
import type { Cache, Kernel } from '../convert/kernel';
import { type NumberLayout, numberWriter } from './write';

/** The kernel takes values shorter than this. */
const PLACES = 32;
const LANES = 16;
const NO_DIGIT = 0x80;
const SLOT_BYTES = 8;

export function numberWritingKernel(layout: NumberLayout, isDouble: boolean): Kernel | undefined {
  const { scale, impliedDecimals } = layout;
  const moved = scale + impliedDecimals;
  // A double's percentage is a product that is rounded in binary.
  if (layout.exponentDigits > 0 || (isDouble && scale > 0) || moved >= PLACES) return undefined;
  const filledDecimals = layout.keepsScale ? PLACES : layout.minFraction + moved;
  const keptDecimals = Math.min(layout.maxFraction + scale, PLACES);
  const write = numberWriter(layout, false);
  const stencils: Cache = {
    name: JSON.stringify(layout),
    bytes: (moved + 2) * 2 * PLACES * PLACES * SLOT_BYTES,
    slot: (outline, { heap }) => makeStencil(heap, outline, write),
  };
  return {
    name: 'writeNumbers',
    plan: [
      stencils,
      isDouble,
      filledDecimals,
      keptDecimals,
      moved + 1,
      ROUNDINGS.indexOf(layout.rounding ?? 'unnecessary'),
    ],
    // Each further digit adds at most itself and a symbol.
    room: {
      perRow:
        Math.max(...['10', '-10'].map((ten) => Buffer.byteLength(write(ten)))) + Buffer.byteLength(layout.decimal),
      perByte: 1 + (layout.groupSize && Buffer.byteLength(layout.group)),
    },
  };
}

/** A value of an outline, with `digit` in every place that the outline leaves open. */
function sample(outline: number, digit: string): string {
  const [length, point, zeros] = [outline % PLACES, (outline >> 5) % PLACES, outline >> 11];
  const digits = '0'.repeat(zeros).padEnd(length > point ? length - 1 : length, digit);
  return digits.length > point ? `${digits.slice(0, point)}.${digits.slice(point)}` : digits;
}

/**
 * Two samples are written, and the bytes in which they differ are the value's digits, in order. For each 16 bytes of
 * text, a stencil lists what to take from the value's first 16 bytes, what from the rest, and the bytes that are fixed.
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
