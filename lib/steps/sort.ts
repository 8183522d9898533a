import * as z from 'zod';
import type { Batch } from '../columns/batch';
import { AdjacentKeys, encodeKeys } from '../values/keys';
import { fieldEntry, oneOrMore } from '../values/options/format-options';
import { descending, findColumnLists, keyParts } from './key-columns';
import { Sorter } from './spill/sorter';
import { defineStep, type StepContext } from './step';

const ignoreCase = z.boolean().default(false).describe('Compares a string as if it were in lower case.');

const options = z.strictObject({
  by: oneOrMore(fieldEntry({ descending, ignoreCase })).describe('The key columns, the most significant first.'),
  unique: z.boolean().default(false).describe('Keeps only the first row of each key; the others count as filtered.'),
});

function* allRows(sorter: Sorter): Generator<Batch> {
  for (const { batch } of sorter.drain()) yield batch;
}

function* firstRows(sorter: Sorter, context: StepContext): Generator<Batch> {
  const adjacent = new AdjacentKeys(context.heap);
  for (const { keys, batch } of sorter.drain()) {
    const { starts, count } = adjacent.changes(keys);
    context.countFiltered(batch.rows - count);
    yield batch.take(starts, count);
  }
  adjacent.release();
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
          end: () => (unique ? firstRows(sorter, context) : allRows(sorter)),
        };
      },
    };
  },
});
