import type { Batch } from '../columns/batch';
import type { Column } from '../columns/column';
import { JobError, planEach, quote } from '../columns/errors';
import { columnFinder, type FoundColumn } from '../columns/names';
import type { RowErrors } from '../columns/row-errors';
import { Vector } from '../columns/vector';
import { planConversion, planText } from '../values/convert/conversion';
import { join } from '../values/text/join';
import { parseTemplate } from '../values/text/template';

type MakeText = (batch: Batch, errors: RowErrors) => Vector;

function planPlaceholder({ index, column }: FoundColumn, mask: string | undefined): MakeText {
  if (mask !== undefined && column.type === 'string') {
    const message = `${quote(column.name)} is a string, which takes no mask; declare its type first`;
    throw JobError.at([], 'wrong-type', message, column.name);
  }
  const write = planText(mask === undefined ? column : planConversion(column, { format: [mask] }).column);
  return (batch, errors) => write(batch.vector(index), errors);
}

/** A null is empty text. */
export function planTemplate(template: string, columns: readonly Column[]): MakeText {
  const find = columnFinder(columns);
  try {
    const parts = planEach([], parseTemplate(template), (part): MakeText => {
      if ('literal' in part) return ({ heap, rows }) => Vector.repeat(heap, rows, part.literal);
      return planPlaceholder(find(part.name), part.mask);
    });
    return (batch, errors) => {
      const texts = parts.map((part) => part(batch, errors));
      return join(batch.heap, batch.rows, texts, { separator: '' });
    };
  } catch (error) {
    if (!(error instanceof JobError)) throw error;
    // The parts of a template have no path of their own.
    throw new JobError(error.problems.map((problem) => ({ ...problem, path: [] })));
  }
}
