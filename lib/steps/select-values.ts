import * as z from 'zod';
import type { Column } from '../columns/column';
import { JobError, planEach, quote, within } from '../columns/errors';
import { columnFinder } from '../columns/names';
import { RowErrors } from '../columns/row-errors';
import { type Convert, planText } from '../values/convert/conversion';
import { planField } from '../values/convert/field';
import { columnName, fieldEntry, formatOptions } from '../values/options/format-options';
import { Charset } from '../values/text/charset';
import { requireDistinctNames } from './checks';
import { defineStep, eachBatch } from './step';

const rename = columnName.optional().describe('The new name.');

const selectEntry = fieldEntry({
  rename,
  length: formatOptions.length.describe('Describes the column; nothing is cut.'),
  precision: formatOptions.precision.describe('Describes the column; nothing is rounded.'),
});

const metaEntry = fieldEntry({
  rename,
  ...formatOptions,
  encoding: z.string().optional().describe('A character outside this charset is a bad row.'),
  binaryToNormal: z.boolean().optional().describe('With no `type`, makes a string column `decimal`.'),
});

const options = z
  .strictObject({
    select: z
      .array(selectEntry)
      .default([])
      .describe('The columns to keep, in order. One may be listed twice, under different names.'),
    includeUnspecified: z
      .boolean()
      .default(false)
      .describe('Appends the columns that `select` leaves out, ordered by name.'),
    remove: z.array(fieldEntry({})).default([]).describe('The columns to drop, by the names that `select` left.'),
    meta: z.array(metaEntry).default([]).describe('Changes of name, type and format, by the names that `remove` left.'),
  })
  .refine(({ select, remove, meta }) => select.length + remove.length + meta.length > 0, {
    error: 'needs at least one of select, remove and meta',
  });

type Options = z.output<typeof options>;

/** An output column, and the input column that it comes from. */
interface Choice {
  readonly index: number;
  readonly column: Column;
  readonly convert?: Convert;
}

const columnsOf = (choices: readonly Choice[]): Column[] => choices.map((choice) => choice.column);

function select(all: readonly Choice[], { select: entries, includeUnspecified }: Options): readonly Choice[] {
  if (entries.length === 0) return all;
  const find = columnFinder(columnsOf(all));
  const listed = planEach(['select'], entries, ({ name, rename, ...sizes }) => {
    const { index, column } = find(name);
    return { index, column: { ...column, ...sizes, name: rename ?? name } };
  });
  const used = new Set(listed.map((choice) => choice.index));
  const others = includeUnspecified ? all.filter((choice) => !used.has(choice.index)) : [];
  const chosen = [...listed, ...others.sort((a, b) => (a.column.name < b.column.name ? -1 : 1))];
  within(['select'], () => requireDistinctNames(columnsOf(chosen), 'give one of them a rename'));
  return chosen;
}

/** The entries by the position of the column that each names. */
function byPosition<Entry extends { name: string }, T>(
  key: string,
  choices: readonly Choice[],
  entries: readonly Entry[],
  plan: (entry: Entry, choice: Choice) => T,
): Map<number, T> {
  const find = columnFinder(columnsOf(choices));
  const planned = new Map<number, T>();
  planEach([key], entries, (entry) => {
    const { index } = find(entry.name);
    if (planned.has(index))
      throw JobError.at([], 'duplicate-column', `${quote(entry.name)} is listed twice`, entry.name);
    planned.set(index, plan(entry, choices[index] as Choice));
  });
  return planned;
}

function remove(choices: readonly Choice[], entries: Options['remove']): readonly Choice[] {
  const removed = byPosition('remove', choices, entries, () => true);
  if (removed.size === choices.length) throw JobError.at(['remove'], 'no-columns', 'would leave no column');
  return choices.filter((_, position) => !removed.has(position));
}

function alter(entry: Options['meta'][number], { index, column: from }: Choice): Choice {
  const { name, rename, encoding, binaryToNormal, ...format } = entry;
  const type = format.type ?? (binaryToNormal && from.type === 'string' ? 'decimal' : undefined);
  const field = planField(from, type ? { ...format, type } : format);
  const column = { ...field.column, name: rename ?? from.name };
  const charset = Charset.named(encoding);
  if (!charset) return { index, column, convert: field.convert };
  const asText = planText(field.column);
  const convert: Convert = (vector, errors) => {
    const values = field.convert(vector, errors);
    // Whether a mask can write the value is a matter for whoever writes it.
    charset.check(asText(values, new RowErrors()), from.name, errors);
    return values;
  };
  return { index, column, convert };
}

export const selectValues = defineStep({
  summary:
    "Keeps, orders, renames and drops columns, and changes their types and formats, as Hop's Select Values does. " +
    'It runs `select`, `remove` and `meta` in that order; each sees the names that the one before left.',
  options,
  example: {
    select: ['id', { name: 'amt', rename: 'amount' }],
    meta: [{ name: 'amount', type: 'decimal', format: '#,##0.00' }],
  },
  reads: ({ select, remove, meta }) => (select.length > 0 ? select : [...remove, ...meta]).map(({ name }) => name),
  charsets: ({ meta }) => meta.map((entry) => entry.encoding),
  distribution: () => ({ kind: 'row' }),
  plan(settings, columns) {
    const all = columns.map((column, index) => ({ index, column }));
    const left = remove(select(all, settings), settings.remove);
    const altered = byPosition('meta', left, settings.meta, alter);
    const choices = left.map((choice, position) => altered.get(position) ?? choice);
    within(['meta'], () => requireDistinctNames(columnsOf(choices), 'choose another rename'));
    return {
      columns: columnsOf(choices),
      start: (context) =>
        eachBatch((batch) => {
          const errors = new RowErrors();
          const vectors = choices.map(
            ({ index, convert }) => convert?.(batch.vector(index), errors) ?? batch.vector(index),
          );
          return context.dropBadRows(batch, errors, batch.with(vectors));
        }),
    };
  },
});
