import { expect } from 'vitest';
import { RowErrors } from '../../lib/columns/row-errors';
import { Vector } from '../../lib/columns/vector';
import { Heap } from '../../lib/kernels/heap';
import { planConversion, planText } from '../../lib/values/convert/conversion';
import { valueAt } from '../../lib/values/convert/scalars';

const heap = new Heap();

/** Format options as a job gives them, where one mask need not be a list. */
const parsed = (options) => (options.format ? { ...options, format: [options.format].flat() } : options);

export const column = (options) => ({ name: 'v', ...parsed(options) });

/** The values after each of `converts` in turn; a bad row shows as `{ bad: reason }`. */
export function convertAll(converts, values, type) {
  const mark = heap.mark();
  const errors = new RowErrors();
  const input = Vector.build(heap, values.length, (row) => values[row]);
  const output = converts.reduce((vector, convert) => convert?.(vector, errors) ?? vector, input);
  const results = values.map((_, row) =>
    errors.byRow.has(row) ? { bad: errors.byRow.get(row).reason } : valueAt(output, row, type),
  );
  heap.rewind(mark);
  return results;
}

/** Applies field entries, in turn, to a string column. */
export function plan(...entries) {
  const converts = [];
  let last = column({ type: 'string' });
  for (const entry of entries) {
    const planned = planConversion(last, parsed(entry));
    converts.push(planned.convert);
    last = planned.column;
  }
  return { column: last, converts };
}

/** A text's canonical value after the entries. */
export function read(text, ...entries) {
  const planned = plan(...entries);
  return convertAll(planned.converts, [text], planned.column.type)[0];
}

/** A text as it is written after the entries. */
export function rewrite(text, ...entries) {
  const planned = plan(...entries);
  return convertAll([...planned.converts, planText(planned.column)], [text], 'string')[0];
}

/** Matches a bad row whose reason holds all of `phrases`. */
export const bad = (...phrases) => ({
  bad: expect.toSatisfy(
    (reason) => phrases.every((phrase) => reason.includes(phrase)),
    `a reason with ${phrases.join(' and ')}`,
  ),
});
