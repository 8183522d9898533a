import type { Column } from '../../columns/column';
import type { Kernel } from '../convert/kernel';
import { numberMasks } from './mask';

/** With more, every value is longer than the kernel takes. */
const MAX_IMPLIED = 29;

/** For the column's first mask; a row that needs a later one takes the general path. */
export function numberReadingKernel(column: Column): Kernel | undefined {
  const [{ positive, negative, decimal, group, groupSize, scale }] = numberMasks(column);
  const { type, impliedDecimals = 0 } = column;
  const signs = [positive, negative].map(({ prefix, suffix }) => [prefix, suffix]);
  const affixes = signs.flat();
  // The kernel cuts the affixes off first, which is the same only while none can be taken for a part of the number.
  const ambiguous = affixes.some((affix) => /\d/.test(affix) || affix.includes(decimal));
  if (scale > 0 || impliedDecimals > MAX_IMPLIED || ambiguous) return undefined;
  const takesCanonical = affixes.join() === ',,-,' && decimal === '.' && impliedDecimals === 0;
  const trims = affixes.every((affix) => affix === affix.trim());
  return {
    name: 'readNumbers',
    plan: [
      type === 'integer',
      type === 'number',
      takesCanonical,
      trims,
      ...signs,
      decimal,
      group,
      groupSize,
      impliedDecimals,
    ],
    room: { perRow: '-0.'.length + impliedDecimals, perByte: 1 },
  };
}
