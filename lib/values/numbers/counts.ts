import { Vector } from '../../columns/vector';

const MAX_DIGITS = String(Number.MAX_SAFE_INTEGER).length;

/** Turns, in place, the 64-bit counts that a kernel has left in a vector's cells into integers. */
export function spelledCounts({ heap, rows, cells }: Vector): Vector {
  const byteBound = rows * MAX_DIGITS;
  heap.kernels.spellCounts(cells, rows, heap.scratch(byteBound) + byteBound);
  return new Vector(heap, rows, cells, { byteBound });
}
