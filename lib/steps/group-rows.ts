import * as z from 'zod';
import { aggregatesOption } from './groups/aggregates';
import { groupBy, groupsDistribution, groupsRead, planGroups, sortedOption } from './groups/plan';
import { defineStep } from './step';

export const groupRows = defineStep({
  summary:
    'Writes one row for each group, with its keys and then its totals, counts and other aggregates. ' +
    'Groups come out in first-seen order, for input in any order and of any size.',
  options: z
    .strictObject({ by: groupBy, aggregates: aggregatesOption.default([]), sorted: sortedOption })
    .refine(({ by, aggregates }) => by.length + aggregates.length > 0, { error: 'needs by, aggregates or both' }),
  example: {
    by: ['city'],
    aggregates: [
      { name: 'orders', expression: 'count(*)' },
      { name: 'total', expression: 'round(sum(quantity * price), 2)' },
    ],
  },
  reads: groupsRead,
  distribution: groupsDistribution,
  plan: (settings, input) => planGroups(settings, input, settings.by.length === 0),
});
