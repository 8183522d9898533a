import { type Batch, slicesFor } from '../../columns/batch';
import { AdjacentKeys, encodeKeys, type KeyPart } from '../../values/keys';
import { keyParts } from '../key-columns';
import { Sorter } from '../spill/sorter';
import type { StepContext } from '../step';
import { argsStart, type GroupedRows, groupKeys, type Layout } from './layout';

/** Sorts rows by group, and within a group by `orderBy`. */
export class GroupSorter {
  private readonly sorter: Sorter;

  constructor(
    private readonly layout: Layout,
    private readonly context: StepContext,
  ) {
    this.sorter = new Sorter(context);
  }

  /** `group` puts the groups in order. */
  add(group: readonly KeyPart[], batch: Batch): void {
    const { orderBy, args } = this.layout;
    const keys = encodeKeys([...group, ...keyParts(orderBy, batch)]);
    this.sorter.add(keys, batch.with(batch.vectors.slice(0, argsStart(this.layout) + args.length)));
  }

  /** Every group added so far is complete. */
  *drain(): Generator<GroupedRows> {
    const { layout } = this;
    const adjacent = new AdjacentKeys(this.context.heap);
    for (const sorted of this.sorter.drain()) {
      const keys = layout.orderBy.length > 0 ? groupKeys(layout, sorted.batch) : sorted.keys;
      for (const slice of slicesFor(sorted.batch.with([keys, ...sorted.batch.vectors]), layout.separatorBytes)) {
        yield { batch: slice.with(slice.vectors.slice(1)), changes: adjacent.changes(slice.vector(0)) };
      }
    }
    adjacent.release();
  }
}
