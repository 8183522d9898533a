// A column that an expression makes: an entry of `compute`, or of `aggregates`.
import * as z from 'zod';
import type { Batch } from '../columns/batch';
import type { Column } from '../columns/column';
import { within } from '../columns/errors';
import type { RowErrors } from '../columns/row-errors';
import type { Vector } from '../columns/vector';
import { bindExpression, type Names } from '../expressions/bind';
import { expressionOption } from '../expressions/option';
import { Selection } from '../expressions/selection';
import { stored, type Term } from '../expressions/term';
import { planField } from '../values/convert/field';
import { columnName, formatOptions } from '../values/options/format-options';
import { requireWithinLimit } from './checks';
import type { StepContext } from './step';

export const computedEntry = (expression: string) =>
  z.strictObject({
    name: columnName.describe('The name of the column.'),
    expression: expressionOption.describe(expression),
    ...formatOptions,
  });

export type ComputedEntry = z.output<ReturnType<typeof computedEntry>>;

export interface ComputedColumn {
  readonly column: Column;
  readonly term: Term;
  make(batch: Batch, errors: RowErrors, context: StepContext): Vector;
}

export function planComputed({ name, expression, ...options }: ComputedEntry, names: Names): ComputedColumn {
  const term = within(['expression'], () => bindExpression(expression, names));
  const source = { ...term.column, name };
  const hasOptions = Object.values(options).some((option) => option !== undefined);
  const { column, convert } = hasOptions ? planField(source, options) : { column: source, convert: undefined };
  return {
    column,
    term,
    make(batch, errors, context) {
      const values = stored(term, Selection.of(batch, errors, context.recordBytes, name));
      if (source.type === 'string' && !term.isColumn) requireWithinLimit(values, name, batch, errors, context);
      return convert?.(values, errors) ?? values;
    },
  };
}
