// The `aggregates` of a step. Each row gives every accumulator a value; each group's results then make the columns.

import * as z from 'zod';
import { Batch, slicesFor } from '../../columns/batch';
import type { Column, ColumnType } from '../../columns/column';
import { JobError, planEach, quote } from '../../columns/errors';
import { columnFinder, type FoundColumn } from '../../columns/names';
import { RowErrors } from '../../columns/row-errors';
import { Vector } from '../../columns/vector';
import type { Accumulator } from '../../expressions/aggregates/accumulator';
import { startChoices } from '../../expressions/aggregates/choices';
import type { Accumulate, AccumulatorKind } from '../../expressions/aggregates/functions';
import { startTotals } from '../../expressions/aggregates/totals';
import { bindNode, type Names, namesOf } from '../../expressions/bind';
import { rememberPacked } from '../../expressions/packed-numbers';
import type { Node } from '../../expressions/parse';
import { columnWise } from '../../expressions/row-wise';
import { Selection } from '../../expressions/selection';
import { bytesPerRow, columnTerm, integerTerm, stored, type Term, textTerm, typed } from '../../expressions/term';
import { joined, sliced } from '../../expressions/text';
import type { Heap } from '../../kernels/heap';
import { valuesAsRecords } from '../checks';
import { type ComputedEntry, computedEntry, planComputed } from '../computed-column';
import type { StepContext } from '../step';

/** What one accumulator takes. */
export interface Argument {
  readonly kind: AccumulatorKind;
  readonly type: ColumnType;
  /** Only the first occurrence of each value in a group counts. */
  readonly distinct: boolean;
  /** It adds 1 for each value. */
  readonly counts: boolean;
}

export interface Aggregates {
  readonly args: readonly Argument[];
  readonly columns: readonly Column[];
  addedBytes(batch: Batch): number;
  /** A vector for each of `args`. */
  evaluate(batch: Batch, errors: RowErrors, context: StepContext): Vector[];
  /** `groups` ends with a vector of results for each of `args`, which the aggregates' columns replace. */
  finish(groups: Batch, context: StepContext): Iterable<Batch>;
}

export const aggregatesOption = z
  .array(computedEntry('A SQL expression with aggregates, such as `round(sum(qty * price), 2)`.'))
  .describe("Columns to compute from each group's rows.");

const ONE = integerTerm(1);

export function onesFor({ heap, rows, cells }: Vector): Vector {
  const ones = Vector.repeat(heap, rows, '1');
  heap.kernels.spreadNulls(cells, rows, ones.cells);
  return ones;
}

/** A column cannot hold empty text, so such a term is accumulated with a character in front. */
const withLead = (text: Term): Term => ({
  ...columnWise(typed('string'), [textTerm('.'), text], (parts, selection) => joined(parts, selection)),
  mayBeEmpty: false,
});

/** `carried` are the columns that a group's row starts with, and `others` counts those between them and the results. */
export function planAggregates(
  entries: readonly ComputedEntry[],
  input: readonly Column[],
  carried: readonly FoundColumn[],
  others: number,
): Aggregates {
  const args: (Argument & { readonly term: Term; readonly name: string })[] = [];
  const resultsStart = carried.length + others;
  const findInput = columnFinder(input);

  const namesFor = (name: string): Names => ({
    column(wanted) {
      const { index, column } = findInput(wanted);
      const position = carried.findIndex((each) => each.index === index);
      if (position >= 0) return columnTerm(position, column);
      const message = `${quote(column.name)} has a value in each row of a group; put it in an aggregate, such as first or max, or under by`;
      throw JobError.at([], 'invalid-expression', message, column.name);
    },
    aggregate(call, aggregate) {
      const accumulate: Accumulate = (kind, value, counts = false) => {
        const { type, timeZone, json } = value.column;
        const isLed = type === 'string' && value.mayBeEmpty;
        const resultType = counts ? 'integer' : kind === 'sum' && type === 'integer' ? 'decimal' : type;
        const column = {
          ...typed(resultType, resultType === 'date' ? timeZone : undefined),
          ...(json && !counts && { json }),
        };
        const result = { ...columnTerm(resultsStart + args.length, column), isColumn: false };
        args.push({
          kind,
          type,
          counts,
          distinct: call.distinct ?? false,
          term: isLed ? withLead(value) : value,
          name,
        });
        return isLed && !counts ? { ...sliced('middle', result, undefined, integerTerm(2)), column } : result;
      };
      return aggregate.bind(bindNode(call.args[0] as Node, namesOf(input)), accumulate, call.name);
    },
  });
  const computed = planEach(['aggregates'], entries, (entry) => planComputed(entry, namesFor(entry.name)));
  const resultBytes = bytesPerRow(computed.map(({ term }) => term));

  return {
    args,
    columns: computed.map(({ column }) => column),
    addedBytes: bytesPerRow(args.map(({ term }) => term)),
    evaluate: (batch, errors, { recordBytes }) =>
      args.map(({ term, name, counts, distinct }) => {
        const selection = Selection.of(batch, errors, recordBytes, name);
        if (counts && !distinct && (term.constant ?? null) !== null)
          return rememberPacked(Vector.repeat(batch.heap, batch.rows, '1'), ONE.evaluate(selection));
        return counts && !distinct ? onesFor(term.evaluate(selection)) : stored(term, selection);
      }),
    *finish(groups, context) {
      for (const batch of slicesFor(groups, resultBytes(groups))) {
        const errors = new RowErrors();
        const made = computed.map(({ make }) => make(batch, errors, context));
        const result = batch.with([...batch.vectors.slice(0, resultsStart), ...made]);
        if (errors.byRow.size === 0) yield result;
        else {
          // A group has no line of its own, so its keys stand for it in the rejects file.
          const records = valuesAsRecords(
            batch,
            carried.map(({ column }) => column),
          );
          yield context.dropBadRows(new Batch(batch.heap, batch.rows, [], batch.origins, records), errors, result);
        }
      }
    },
  };
}

export const startAccumulators = (heap: Heap, args: readonly Argument[]): Accumulator[] =>
  args.map(({ kind, type, counts }) =>
    kind === 'sum' ? startTotals(heap, counts ? 'integer' : type) : startChoices(heap, kind, type),
  );
