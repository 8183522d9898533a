import * as z from 'zod';
import type { Batch } from '../../columns/batch';
import { quote } from '../../columns/errors';
import { columnFinder, type FoundColumn } from '../../columns/names';
import { type RowError, RowErrors } from '../../columns/row-errors';
import { unmasked } from '../../values/convert/constant';
import { valueAt, valueWriter } from '../../values/convert/scalars';
import { defineStep, eachBatch, type StepContext } from '../step';
import { conditionKeys, fieldsOf, requireOneForm } from './condition';
import { planRule, type Rule } from './rule';

const options = z
  .strictObject({
    ...conditionKeys(),
    otherwise: z
      .enum(['drop', 'reject'])
      .default('drop')
      .describe('A row that fails is dropped and counted as filtered, or is a bad row.'),
  })
  .superRefine(requireOneForm);

function shownValue({ index, column }: FoundColumn, batch: Batch, row: number): string {
  const value = valueAt(batch.vector(index), row, column.type);
  if (value === null) return 'null';
  return quote(typeof value === 'string' ? value : valueWriter(unmasked(column))(value));
}

function explain(rule: Rule, batch: Batch, row: number): RowError {
  const sources = [...new Map(rule.sources.map((source) => [source.index, source])).values()];
  const values = sources.map((source) => `${source.column.name} is ${shownValue(source, batch, row)}`).join(' and ');
  return {
    code: 'failed-filter',
    column: sources.length === 1 ? sources[0]?.column.name : undefined,
    reason: `${values}, which fails the filter ${rule.text}; correct the row, or widen the filter`,
  };
}

function keepOrReject(rule: Rule, batch: Batch, context: StepContext): Batch {
  const errors = new RowErrors();
  const { marks, failedBy } = rule.test(batch, errors);
  const view = batch.heap.bytes.subarray(marks, marks + batch.rows);
  for (let row = view.indexOf(0); row >= 0; row = view.indexOf(0, row + 1)) {
    errors.add(row, explain(failedBy(row), batch, row));
  }
  return context.dropBadRows(batch, errors);
}

function keepOrDrop(rule: Rule, batch: Batch, context: StepContext): Batch {
  const { heap, rows } = batch;
  const errors = new RowErrors();
  const { marks } = rule.test(batch, errors);
  // A value that `matches` could not write as text makes a bad row, not a filtered one.
  if (errors.byRow.size > 0) context.dropBadRows(batch, errors);
  for (const row of errors.byRow.keys()) heap.bytes[marks + row] = 0;
  const rowNumbers = heap.scratch(rows * 4);
  const kept = heap.kernels.listMarked(marks, rows, rowNumbers);
  context.countFiltered(rows - kept - errors.byRow.size);
  return kept === rows ? batch : batch.take(rowNumbers, kept);
}

export const filter = defineStep({
  summary:
    "Keeps the rows that meet a condition. Values are compared by their column's type, " +
    'and null fails every comparison but `notEquals`.',
  options,
  example: {
    all: [
      { field: 'status', in: ['paid', 'shipped'] },
      { field: 'amount', atLeast: '10' },
    ],
  },
  reads: fieldsOf,
  distribution: () => ({ kind: 'row', drops: true }),
  plan(settings, columns) {
    const rule = planRule(settings, columnFinder(columns));
    const keep = settings.otherwise === 'reject' ? keepOrReject : keepOrDrop;
    return { columns, start: (context) => eachBatch((batch) => keep(rule, batch, context)) };
  },
});
