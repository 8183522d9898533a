import type { Batch } from '../columns/batch';
import type { Faults } from '../columns/faults';
import type { Vector } from '../columns/vector';
import type { StepContext } from './step';

/** Fails the run on a joined value past `limits.recordBytes`, unless its row is bad anyway. */
export function requireWithinLimit(
  joined: Vector,
  column: string,
  batch: Batch,
  faults: Faults,
  context: StepContext,
): void {
  if (joined.byteBound <= context.recordBytes) return;
  for (let row = 0; row < joined.rows; row++) {
    if (joined.length(row) <= context.recordBytes || faults.byRow.has(row)) continue;
    const reason = `the joined value has more than ${context.recordBytes} bytes; raise limits.recordBytes`;
    throw context.failure(batch, row, { column, reason });
  }
}
