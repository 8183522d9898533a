import * as z from 'zod';
import type { Batch } from '../columns/batch';
import { AdjacentKeys, encodeKeys } from '../values/keys';
import { fieldEntry, oneOrMore } from '../values/options/format-options';
import { descending, findColumnLists, ignoreCase, keyParts } from './key-columns';
import { Sorter } from './spill/sorter';
import { defineStep, type StepContext } from './step';

const options = z.strictObject({
  by: oneOrMore(fieldEntry({ descending, ignoreCase })).describe('The key columns, the most significant first.'),
  unique: z.boolean().default(false).describe('Keeps only the first row of each key; the others count as filtered.'),
});

function* sortedRows(sorter: Sorter, unique: boolean, context: StepContext): Generator<Batch> {
  const adjacent = unique ? new AdjacentKeys(context.heap) : undefined;
  for (const { keys, batch } of sorter.drain()) {
    const firsts = adjacent?.changes(keys);
    if (firsts) context.countFiltered(batch.rows - firsts.count);
    yield firsts ? batch.take(firsts.starts, firsts.count) : batch;
  }
  adjacent?.release();
}

export const sort = defineStep({
  summary:
    'Orders any number of rows by their types: strings by code point, and nulls first. ' +
    'Rows with equal keys keep their order.',
  options,
  example: { by: ['customer', { name: 'amount', descending: true }] },
  reads: ({ by }) => by.map(({ name }) => name),
  distribution: ({ by }) => ({ kind: 'ordered', keys: by }),
  plan({ by, unique }, columns) {
    const keys = findColumnLists({ by }, ['by'], columns).by;
    return {
      columns,
      start(context) {
        const sorter = new Sorter(context);
        return {
          push(batch) {
            sorter.add(encodeKeys(keyParts(keys, batch)), batch);
            return [];
          },
          end: () => sortedRows(sorter, unique, context),
        };
      },
    };
  },
});
