import { type Batch, slicesFor } from '../../columns/batch';
import { AdjacentKeys, startsBefore } from '../../values/keys';
import { keyParts } from '../key-columns';
import type { StepContext } from '../step';
import { explainBackwards } from './backwards';
import { GroupSorter } from './group-sorter';
import { HeldRow } from './held-row';
import { type GroupedRows, type Grouper, groupKeys, type Layout } from './layout';

/** Groups that arrive together, with ascending keys. Only `orderBy` holds rows back, and only those of one group. */
export class SortedGroups implements Grouper {
  private readonly adjacent: AdjacentKeys;
  private readonly last: HeldRow;
  private readonly open: GroupSorter;

  constructor(
    private readonly layout: Layout,
    private readonly context: StepContext,
  ) {
    this.adjacent = new AdjacentKeys(context.heap);
    this.last = new HeldRow(context.heap, layout.by.length);
    this.open = new GroupSorter(layout, context);
  }

  *push(batch: Batch): Generator<GroupedRows> {
    for (const slice of slicesFor(batch, this.layout.separatorBytes)) yield* this.pushSlice(slice);
  }

  *end(): Generator<GroupedRows> {
    yield* this.open.drain();
    this.adjacent.release();
    this.last.release();
  }

  private *pushSlice(batch: Batch): Generator<GroupedRows> {
    const keys = groupKeys(this.layout, batch);
    const changes = this.adjacent.changes(keys);
    const good = changes.backwards ?? batch.rows;
    if (good > 0) {
      const ascending = batch.slice(0, good);
      const count = startsBefore(batch.heap, changes, good);
      if (this.layout.orderBy.length === 0) yield { batch: ascending, changes: { ...changes, count } };
      else if (count === 0) this.holdBack(ascending);
      else yield* this.closeGroups(ascending, batch.heap.word(changes.starts, count - 1));
      this.last.hold(batch, good - 1);
    }
    if (good === batch.rows) return;
    const pair = this.last.before(batch, batch.heap.scratchWords([good]), 1);
    throw this.context.failure(batch, good, explainBackwards(this.layout.by, pair));
  }

  private *closeGroups(batch: Batch, lastStart: number): Generator<GroupedRows> {
    this.holdBack(batch.slice(0, lastStart));
    yield* this.open.drain();
    this.holdBack(batch.slice(lastStart, batch.rows));
  }

  private holdBack(batch: Batch): void {
    this.open.add(keyParts(this.layout.by, batch), batch);
  }
}
