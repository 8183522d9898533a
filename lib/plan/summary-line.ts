// The leader and the trailer of an output part: templates over what the part holds.

import type { Batch } from '../columns/batch';
import { type Column, isNumeric } from '../columns/column';
import { DataError, JobError, quote } from '../columns/errors';
import { columnFinder } from '../columns/names';
import { BadValue, type RowErrors } from '../columns/row-errors';
import type { Vector } from '../columns/vector';
import { planConversion } from '../values/convert/conversion';
import { valueWriter } from '../values/convert/scalars';
import { planFieldWriter } from '../values/line/field-writer';
import type { LineField } from '../values/line/line';
import { type Decimal, decimalText, ZERO } from '../values/numbers/decimal';
import { type Placeholder, parseTemplate } from '../values/text/template';

interface TemplateValues {
  /** From 1. */
  readonly part: number;
  readonly rows: number;
  readonly lines: number;
  /** One for each of the trailer's `{sum()}`. */
  readonly sums: readonly Decimal[];
}

export type SummaryLine = (values: TemplateValues) => string;

/** A column's values as the decimals that a `{sum()}` adds up. */
export type Addends = (batch: Batch, errors: RowErrors) => Vector;

const COUNTS = ['part', 'rows', 'lines'] as const;

export function planLeader(template: string): SummaryLine {
  return planLine(template, (placeholder) => {
    if (placeholder.name.trim() === 'part') return planCount('part', placeholder.mask);
    const message = `a leader is written before its part's rows, so it knows only {part}, not {${placeholder.name}}`;
    throw JobError.at([], 'invalid-template', message);
  });
}

export function planTrailer(template: string, columns: readonly Column[], fields: readonly LineField[]) {
  const addends: Addends[] = [];
  const line = planLine(template, ({ name, mask }) => {
    const count = COUNTS.find((known) => known === name.trim());
    if (count) return planCount(count, mask);
    const summed = /^\s*sum\((.+)\)\s*$/.exec(name)?.[1];
    if (!summed) {
      const message = `{${name}} is not one of {part}, {rows}, {lines} and {sum(COLUMN)}; write {{ for a brace`;
      throw JobError.at([], 'invalid-template', message);
    }
    const field = summedField(summed, columns, fields);
    const index = addends.push(planAddends(field)) - 1;
    const { decimal, group, currency, impliedDecimals, rounding } = field.column;
    const write = maskedWriter({ name, type: 'decimal', decimal, group, currency, impliedDecimals, rounding }, mask);
    return ({ sums }) => write(decimalText(sums[index] ?? ZERO));
  });
  return { line, addends };
}

function planLine(template: string, planPlaceholder: (placeholder: Placeholder) => SummaryLine): SummaryLine {
  const pieces = parseTemplate(template).map((piece) =>
    'literal' in piece ? () => piece.literal : planPlaceholder(piece),
  );
  return (values) => pieces.map((piece) => piece(values)).join('');
}

function planCount(name: (typeof COUNTS)[number], mask: string | undefined): SummaryLine {
  const write = maskedWriter({ name, type: 'integer' }, mask);
  return (values) => write(String(values[name]));
}

function maskedWriter(column: Column, mask: string | undefined): (value: string) => string {
  const write = valueWriter(mask === undefined ? column : { ...column, format: [mask], mayRound: true });
  return (value) => {
    try {
      return write(value);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      throw new DataError('does-not-fit', `the trailer cannot give {${column.name}}: ${error.message}`);
    }
  };
}

/** The output field for a column, or a default one if it is not written. With no columns, a sum is 0. */
function summedField(name: string, columns: readonly Column[], fields: readonly LineField[]): LineField {
  const { index, column } = columnFinder(columns.length > 0 ? columns : [{ name, type: 'decimal' }])(name);
  const written = fields.find((field) => field.index === index);
  const field = written ?? { index, ...planFieldWriter(column, { name }, {}) };
  if (field.column.type === 'string' || isNumeric(field.column.type)) return field;
  throw JobError.at([], 'wrong-type', `${quote(name)} is a ${field.column.type}, which has no sum`, name);
}

/** A control total must equal what its receiver adds up, so a field that rounds is summed as it is written. */
function planAddends({ index, column, rounds, convert, format }: LineField): Addends {
  const readsBack = rounds && isNumeric(column.type);
  const source: Column = readsBack ? { name: column.name, type: 'string' } : column;
  const { name, mayRound, ...written } = column;
  const exact = planConversion(source, { ...(readsBack ? written : {}), type: 'decimal' });
  return (batch, errors) => {
    const values = convert(batch.vector(index), errors);
    const summed = readsBack ? format(values, errors) : values;
    return exact.convert?.(summed, errors) ?? summed;
  };
}
