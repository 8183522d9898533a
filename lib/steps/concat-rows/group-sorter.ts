import type { Batch } from '../../columns/batch';
import { encodeKeys, type KeyPart } from '../../values/keys';
import { keyParts } from '../sort-keys';
import { type SortedRows, Sorter } from '../spill/sorter';
import type { StepContext } from '../step';
import { groupKeys, type Layout } from './layout';

/** Sorts rows by group, and within a group by `orderBy`. */
export class GroupSorter {
  private readonly sorter: Sorter;

  constructor(
    private readonly layout: Layout,
    context: StepContext,
  ) {
    this.sorter = new Sorter(context);
  }

  /** `group` puts the groups in order. */
  add(group: readonly KeyPart[], batch: Batch): void {
    const { orderBy, carried, fields } = this.layout;
    const keys = encodeKeys([...group, ...keyParts(orderBy, batch)]);
    this.sorter.add(keys, batch.with(batch.vectors.slice(0, carried + fields.length)));
  }

  *drain(): Generator<SortedRows> {
    const ordered = this.layout.orderBy.length > 0;
    for (const { keys, batch } of this.sorter.drain()) {
      yield { keys: ordered ? groupKeys(this.layout, batch) : keys, batch };
    }
  }
}
