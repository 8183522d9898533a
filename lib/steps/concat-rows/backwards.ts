import type { Batch } from '../../columns/batch';
import { quote } from '../../columns/errors';
import type { RowError } from '../../columns/row-errors';
import { encodeKeys } from '../../values/keys';
import { type KeyColumn, keyParts } from '../key-columns';

const ANY_ORDER = 'remove sorted, which takes rows in any order';

/** Why the second row of `pair` breaks the promise of `sorted`, with the likely hint. */
export function explainBackwards(by: readonly KeyColumn[], pair: Batch): RowError {
  const show = (row: number) => by.map((key) => showValue(key, pair, row)).join(', ');
  const culprit = by.find((key) => differs(key, pair)) as KeyColumn;
  const { name, type } = culprit.column;
  const vector = pair.vector(culprit.index);
  const ascendsAsNumbers = type === 'string' && asNumber(vector.text(0)) < asNumber(vector.text(1));
  const hint = ascendsAsNumbers
    ? `they are compared as text, so declare a type for ${quote(name)}, such as type: integer, or ${ANY_ORDER}`
    : `sort the input, or ${ANY_ORDER}`;
  return {
    code: 'not-sorted',
    column: name,
    reason: `sorted promises ascending keys, but ${show(1)} comes after ${show(0)}; ${hint}`,
  };
}

const asNumber = (text: string): number => (text.trim() === '' ? Number.NaN : Number(text));

function differs(key: KeyColumn, pair: Batch): boolean {
  const keys = encodeKeys(keyParts([key], pair));
  return pair.heap.kernels.compareBytes(keys.start(0), keys.length(0), keys.start(1), keys.length(1)) !== 0;
}

function showValue({ index, column }: KeyColumn, pair: Batch, row: number): string {
  const vector = pair.vector(index);
  if (vector.isNull(row)) return 'null';
  return quote(column.type === 'date' ? new Date(vector.instant(row)).toISOString() : vector.text(row));
}
