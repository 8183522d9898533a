// The leader and the trailer of an output part: templates over what the part holds.

import type { Batch } from '../columns/batch';
import { type Column, isNumeric } from '../columns/column';
import { DataError, JobError, quote } from '../columns/errors';
import { columnFinder } from '../columns/names';
import { BadValue, type RowErrors } from '../columns/row-errors';
import type { Vector } from '../columns/vector';
import { planConversion } from '../values/convert/conversion';
import { planFieldWriter } from '../values/line/field-writer';
import type { LineField } from '../values/line/line';
import { type Decimal, decimalText, ZERO } from '../values/numbers/decimal';
import { parseNumberMask } from '../values/numbers/mask';
import { numberLayout, numberWriter } from '../values/numbers/write';
import type { WrittenField } from '../values/options/line-options';
import { type Placeholder, parseTemplate } from '../values/text/template';

interface TemplateValues {
  /** From 1. */
  readonly part: number;
  readonly rows: number;
  readonly lines: number;
  /** One for each of the trailer's `{sum()}`. */
  readonly sums: readonly Decimal[];
  /** The part is complete, so a figure that its mask cannot hold fails the run. */
  readonly final: boolean;
}

export type SummaryLine = (values: TemplateValues) => string;

/** A column's values as the decimals that a `{sum()}` adds up. */
export type Addends = (batch: Batch, errors: RowErrors) => Vector;

const COUNTS = ['part', 'rows', 'lines'] as const;

/** Where a figure stands. In a fixed-width file, one that outgrew its mask would shift what follows. */
interface Place {
  readonly line: 'leader' | 'trailer';
  readonly fixedWidth: boolean;
}

export function planLeader(template: string, fixedWidth: boolean): SummaryLine {
  return planLine(template, (placeholder) => {
    if (placeholder.name.trim() === 'part') return planCount('part', placeholder.mask, { line: 'leader', fixedWidth });
    const message = `a leader is written before its part's rows, so it knows only {part}, not {${placeholder.name}}`;
    throw JobError.at([], 'invalid-template', message);
  });
}

export function planTrailer(
  template: string,
  columns: readonly Column[],
  fields: readonly LineField[],
  fixedWidth: boolean,
) {
  const place = { line: 'trailer', fixedWidth } as const;
  const addends: Addends[] = [];
  const line = planLine(template, ({ name, mask }) => {
    const count = COUNTS.find((known) => known === name.trim());
    if (count) return planCount(count, mask, place);
    const summed = /^\s*sum\((.+)\)\s*$/.exec(name)?.[1];
    if (!summed) {
      const message = `{${name}} is not one of {part}, {rows}, {lines} and {sum(COLUMN)}; write {{ for a brace`;
      throw JobError.at([], 'invalid-template', message);
    }
    const field = summedField(summed, mask, columns, fields);
    const index = addends.push(planAddends(field)) - 1;
    const { decimal, group, currency, impliedDecimals, sign } = field.column;
    const write = figureWriter({ name, type: 'decimal', decimal, group, currency, impliedDecimals, sign }, mask, place);
    return ({ sums, final }) => write(decimalText(sums[index] ?? ZERO), final);
  });
  return { line, addends };
}

function planLine(template: string, planPlaceholder: (placeholder: Placeholder) => SummaryLine): SummaryLine {
  const pieces = parseTemplate(template).map((piece) =>
    'literal' in piece ? () => piece.literal : planPlaceholder(piece),
  );
  return (values) => pieces.map((piece) => piece(values)).join('');
}

function planCount(name: (typeof COUNTS)[number], mask: string | undefined, place: Place): SummaryLine {
  const write = figureWriter({ name, type: 'integer' }, mask, place);
  return (values) => write(String(values[name]), values.final);
}

function figureWriter(plain: Column, mask: string | undefined, { line, fixedWidth }: Place) {
  const column = mask === undefined ? plain : { ...plain, format: [mask] };
  const layout = numberLayout(column);
  const write = numberWriter({ ...layout, rounding: 'half_even' }, false);
  // A mask that starts with # asks for no particular width.
  const hasWidth = fixedWidth && mask !== undefined && parseNumberMask(mask, {}).minWhole === layout.maxWhole;

  function misfit(value: string, text: string): string | undefined {
    try {
      numberWriter(layout, false)(value);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      return `${quote(text)} would round ${value}; give it a mask with more decimals, or round the field in output.fields`;
    }
    // A negative form that the mask spells out has its own width.
    const width = write(value.startsWith('-') && !layout.sign ? '-0' : '0').length;
    if (!hasWidth || text.length <= width) return undefined;
    const signs = value.startsWith('-') ? ', and with room for a sign, as in +000;-000' : '';
    return `${quote(text)} is wider than its mask; give it one with more zeros${signs}, or start it with # for any width`;
  }

  return (value: string, final: boolean): string => {
    const text = write(value);
    const reason = final && misfit(value, text);
    if (reason) throw new DataError('does-not-fit', `the ${line} cannot give {${column.name}}: ${reason}`);
    return text;
  };
}

/** The output field for a column, or else the one that `concatFields` wrote, or a default one. With no columns, a sum is 0. */
function summedField(
  name: string,
  mask: string | undefined,
  columns: readonly Column[],
  fields: readonly LineField[],
): LineField {
  const { index, column } = columnFinder(columns.length > 0 ? columns : [{ name, type: 'decimal' }])(name);
  const written = fields.find((field) => field.index === index);
  const onlyDigits = mask !== undefined && parseNumberMask(mask, {}).maxFraction === 0;
  const field = written ?? {
    index,
    ...planFieldWriter(column, { ...(onlyDigits && column.joinedAs), name } as WrittenField, {}),
  };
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
