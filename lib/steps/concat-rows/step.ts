import * as z from 'zod';
import { Batch } from '../../columns/batch';
import { type Column, stringColumn } from '../../columns/column';
import { JobError } from '../../columns/errors';
import { RowErrors } from '../../columns/row-errors';
import { planText } from '../../values/convert/conversion';
import { columnName, fieldEntry } from '../../values/options/format-options';
import { requireDistinctNames } from '../checks';
import { descending, findColumnLists, type KeyColumn } from '../key-columns';
import { defineStep } from '../step';
import { Joiner } from './joiner';
import type { Layout } from './layout';
import { SortedGroups } from './sorted-groups';
import { UnsortedGroups } from './unsorted-groups';

/** One entry, or a list that may be empty. */
const anyNumberOf = <T extends z.ZodType>(entry: T) =>
  z.union([z.array(entry), entry.transform((one) => [one])]).default([]);

const field = fieldEntry({
  target: columnName.optional().describe('The name of the joined column; `name` unless given.'),
  separator: z.string().default(',').describe('Any text, or `""` for none.'),
  distinct: z.boolean().default(false).describe('Keeps only the first occurrence of each text in a group.'),
  keepNulls: z.boolean().optional().describe("Joins nulls as empty text; the step's `keepNulls` unless given."),
});

const options = z.strictObject({
  by: anyNumberOf(fieldEntry({})).describe('The key columns; with none, all rows are one group. Null is a key.'),
  fields: anyNumberOf(field).describe('The columns to join, each value as text under its own mask.'),
  keepNulls: z.boolean().default(false).describe('Joins nulls as empty text. Otherwise they are left out.'),
  first: anyNumberOf(fieldEntry({})).describe("Columns to carry from a group's first row, after `orderBy`."),
  count: columnName.optional().describe("The name of a column that counts a group's rows."),
  orderBy: anyNumberOf(fieldEntry({ descending })).describe('Orders the rows of a group. Ties keep their order.'),
  mode: z
    .enum(['final', 'running'])
    .default('final')
    .describe('`final` writes a row for each group; `running` one for each input row, with the text and count so far.'),
  sorted: z
    .boolean()
    .default(false)
    .describe('Promises keys that ascend as `sort` orders them, so rows stream. One that goes back fails the run.'),
});

type Options = z.output<typeof options>;

const COLUMN_LISTS = ['by', 'first', 'fields', 'orderBy'] as const;

function outputColumns(carried: readonly KeyColumn[], { fields }: Layout, count: string | undefined): Column[] {
  const columns = [...carried.map(({ column }) => column), ...fields.map(({ target }) => stringColumn(target))];
  if (count !== undefined) columns.push({ name: count, type: 'integer' });
  if (columns.length === 0)
    throw JobError.at([], 'no-columns', 'would write no column; list the columns to join under fields');
  requireDistinctNames(columns, 'list a column once, or give the joined field another target');
  return columns;
}

function planLayout(settings: Options, by: KeyColumn[], carried: number, orderBy: KeyColumn[]): Layout {
  const indexFrom = (start: number, keys: KeyColumn[]) => keys.map((key, i) => ({ ...key, index: start + i }));
  return {
    by: indexFrom(0, by),
    carried,
    fields: settings.fields.map(({ name, target = name, keepNulls = settings.keepNulls, ...rest }) => ({
      ...rest,
      target,
      keepNulls,
    })),
    separatorBytes: Buffer.byteLength(settings.fields.map(({ separator }) => separator).join('')),
    orderBy: indexFrom(carried + settings.fields.length, orderBy),
    counts: settings.count !== undefined,
    running: settings.mode === 'running',
  };
}

export const concatRows = defineStep({
  summary:
    'Joins columns down the rows of each group, as row concatenation does in SAP Data Services. ' +
    'Groups come out in first-seen order, for input in any order and of any size.',
  options,
  example: { by: ['document'], fields: [{ name: 'text', separator: ' ' }], orderBy: ['line'], count: 'lines' },
  reads: (settings) => COLUMN_LISTS.flatMap((option) => settings[option].map(({ name }) => name)),
  distribution({ sorted, by }) {
    const unless = 'it has by and sorted: true';
    if (by.length === 0) return { kind: 'single', unless };
    return sorted ? { kind: 'adjacent', keys: by } : { kind: 'grouped', keys: by, unless };
  },
  plan(settings, input) {
    const { by, first, fields, orderBy } = findColumnLists(settings, COLUMN_LISTS, input);
    const carried = [...by, ...first];
    const layout = planLayout(settings, by, carried.length, orderBy);
    const asTexts = fields.map(({ index, column }) => ({ index, asText: planText(column) }));

    function narrow(batch: Batch): Batch {
      const pick = ({ index }: KeyColumn) => batch.vector(index);
      const vectors = [...carried.map(pick), ...batch.vectors.slice(input.length), ...orderBy.map(pick)];
      return new Batch(batch.heap, batch.rows, vectors, batch.origins);
    }

    return {
      columns: outputColumns(carried, layout, settings.count),
      prepare(batch, context) {
        const errors = new RowErrors();
        const texts = asTexts.map(({ index, asText }) => asText(batch.vector(index), errors));
        return context.dropBadRows(batch, errors, batch.with([...batch.vectors, ...texts]));
      },
      start(context) {
        const grouper = new (settings.sorted || by.length === 0 ? SortedGroups : UnsortedGroups)(layout, context);
        const joiner = new Joiner(layout, context);
        return {
          push: (batch) => joiner.push(grouper.push(narrow(batch))),
          *end() {
            yield* joiner.push(grouper.end());
            yield* joiner.end();
          },
        };
      },
    };
  },
});
