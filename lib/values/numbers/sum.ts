import type { Vector } from '../../columns/vector';
import { addDecimals, type Decimal, fromUnits, parseDecimal, ZERO } from './decimal';

const SCALES = 19;
const TOTAL_BYTES = 16;

/** The exact total of some rows of an integer or decimal column, at the largest of their scales. */
export function sum(vector: Vector, from = 0, to = vector.rows): Decimal {
  const { heap, cells } = vector;
  const mark = heap.mark();
  const totals = heap.scratch(SCALES * TOTAL_BYTES);
  heap.bytes.fill(0, totals, totals + SCALES * TOTAL_BYTES);
  let result = ZERO;
  for (let row = from; row < to; row++) {
    row = heap.kernels.sumCells(cells, row, to, totals);
    if (row < to) result = addDecimals(result, parseDecimal(vector.text(row)));
  }
  for (let scale = 0; scale < SCALES; scale++) {
    const total = totals + scale * TOTAL_BYTES;
    if (heap.word(total, 2) === 0) continue;
    result = addDecimals(result, fromUnits(heap.bytes.readBigInt64LE(total), scale));
  }
  heap.rewind(mark);
  return result;
}
