import type { Batch } from '../../columns/batch';
import { Vector } from '../../columns/vector';
import { encodeKeys } from '../../values/keys';
import { type KeyColumn, keyParts } from '../sort-keys';
import type { SortedRows } from '../spill/sorter';

export interface JoinedField {
  readonly target: string;
  readonly separator: string;
  readonly distinct: boolean;
  readonly keepNulls: boolean;
}

/** The step works on narrowed batches: the `by` columns, `first`, each field as text, and last `orderBy`. */
export interface Layout {
  readonly by: readonly KeyColumn[];
  /** How many columns `by` and `first` make. */
  readonly carried: number;
  readonly fields: readonly JoinedField[];
  readonly orderBy: readonly KeyColumn[];
  readonly counts: boolean;
  readonly running: boolean;
}

/** Brings each group's rows together and in order. What it yields has equal keys for the rows of a group. */
export interface Grouper {
  push(batch: Batch): Iterable<SortedRows>;
  end(): Iterable<SortedRows>;
}

export function groupKeys({ by }: Layout, batch: Batch): Vector {
  return by.length > 0 ? encodeKeys(keyParts(by, batch)) : Vector.repeat(batch.heap, batch.rows, 'all');
}
