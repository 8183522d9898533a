import type { Batch } from '../../columns/batch';
import { AdjacentKeys, startsBefore } from '../../values/keys';
import { keyParts } from '../sort-keys';
import type { SortedRows } from '../spill/sorter';
import type { StepContext } from '../step';
import { explainBackwards } from './backwards';
import { GroupSorter } from './group-sorter';
import { HeldRow } from './held-row';
import { type Grouper, groupKeys, type Layout } from './layout';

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

  *push(batch: Batch): Generator<SortedRows> {
    const keys = groupKeys(this.layout, batch);
    const changes = this.adjacent.changes(keys);
    const good = changes.backwards ?? batch.rows;
    if (good > 0) {
      const started = startsBefore(batch.heap, changes, good);
      if (this.layout.orderBy.length === 0) yield { keys: keys.slice(0, good), batch: batch.slice(0, good) };
      else if (started === 0) this.holdBack(batch.slice(0, good));
      else yield* this.closeGroups(batch.slice(0, good), batch.heap.word(changes.starts, started - 1));
      this.last.hold(batch, good - 1);
    }
    if (good === batch.rows) return;
    const pair = this.last.before(batch, batch.heap.scratchWords([good]), 1);
    throw this.context.failure(batch, good, explainBackwards(this.layout.by, pair));
  }

  *end(): Generator<SortedRows> {
    yield* this.open.drain();
    this.adjacent.release();
    this.last.release();
  }

  private *closeGroups(batch: Batch, lastStart: number): Generator<SortedRows> {
    this.holdBack(batch.slice(0, lastStart));
    yield* this.open.drain();
    this.holdBack(batch.slice(lastStart, batch.rows));
  }

  private holdBack(batch: Batch): void {
    this.open.add(keyParts(this.layout.by, batch), batch);
  }
}
