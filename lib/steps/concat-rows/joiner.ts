import { Batch } from '../../columns/batch';
import { RowErrors } from '../../columns/row-errors';
import { Vector } from '../../columns/vector';
import type { Address, Heap } from '../../kernels/heap';
import { type KeyChanges, startsBefore } from '../../values/keys';
import { requireWithinLimit } from '../checks';
import type { StepContext } from '../step';
import { HeldRow } from './held-row';
import type { GroupedRows, Layout } from './layout';
import { OpenText } from './open-text';

const COUNT_DIGITS = 16;
const RUNNING_BYTES = 256 << 10;

/** One batch, joined. Item 0 of `heads`, `texts` and `counts` belongs to the group that was open before it. */
interface Joined extends GroupedRows {
  /** Each row's item in `heads`. */
  readonly groups: Address;
  /** The carried columns of each group's first row. */
  readonly heads: Batch;
  /** Each row's texts and count so far. */
  readonly texts: readonly Vector[];
  readonly counts: Vector | undefined;
}

/** Turns groups whose rows are adjacent into the step's rows. Between batches it holds only the last, open group. */
export class Joiner {
  private readonly heap: Heap;
  private readonly head: HeldRow;
  private readonly texts: readonly OpenText[];
  private count = 0;
  private isOpen = false;

  constructor(
    private readonly layout: Layout,
    private readonly context: StepContext,
  ) {
    this.heap = context.heap;
    this.head = new HeldRow(this.heap, layout.carried);
    this.texts = layout.fields.map((field) => new OpenText(this.heap, field));
  }

  *push(stream: Iterable<GroupedRows>): Generator<Batch> {
    for (const { batch, changes } of stream) {
      const joined = this.join(batch, changes);
      const good = this.rowsWithinLimit(joined);
      if (this.layout.running) yield* this.runningRows(joined, good);
      else yield this.closedGroups(joined, good);
      if (good < batch.rows) this.failAt(good, joined);
      if (changes.count > 0) this.head.hold(joined.heads, changes.count);
      this.isOpen = true;
    }
  }

  *end(): Generator<Batch> {
    if (this.isOpen && !this.layout.running) {
      const head = this.head.toBatch(1);
      const texts = this.texts.map((text) => text.soFar(0));
      const counts = this.layout.counts ? [Vector.repeat(this.heap, 1, String(this.count))] : [];
      yield head.with([...head.vectors, ...texts, ...counts]);
    }
    for (const held of [this.head, ...this.texts]) held.release();
  }

  private join(batch: Batch, changes: KeyChanges): Joined {
    const { heap, layout } = this;
    const groups = heap.scratch(batch.rows * 4);
    heap.kernels.numberGroups(changes.starts, changes.count, batch.rows, groups);
    const counts = layout.counts ? Vector.allocate(heap, batch.rows + 1) : undefined;
    if (counts) this.count = heap.kernels.countGroups(batch.rows, groups, this.count, counts.cells);
    const texts = this.texts.map((text, field) => text.extend(batch.vector(layout.carried + field), groups));
    return { batch, changes, groups, heads: this.head.before(batch, changes.starts, changes.count), texts, counts };
  }

  /** How many rows come before the first that makes a text too long. */
  private rowsWithinLimit({ batch, texts }: Joined): number {
    const { recordBytes } = this.context;
    if (this.texts.every((text) => text.longest <= recordBytes)) return batch.rows;
    let row = 0;
    while (texts.every((text) => text.length(row + 1) <= recordBytes)) row++;
    return row;
  }

  private failAt(row: number, { batch, texts }: Joined): void {
    this.layout.fields.forEach(({ target }, field) => {
      const text = (texts[field] as Vector).slice(row + 1, row + 2);
      requireWithinLimit(text, target, batch.slice(row, row + 1), new RowErrors(), this.context);
    });
  }

  /** A row for each group that ends before the row `good`. */
  private closedGroups({ changes, heads, texts, counts }: Joined, good: number): Batch {
    const from = this.isOpen ? 0 : 1;
    const closed = heads.slice(from, startsBefore(this.heap, changes, good + 1));
    const atEnds = (soFar: Vector) => soFar.take(changes.starts + from * 4, closed.rows);
    return closed.with([...closed.vectors, ...texts.map(atEnds), ...this.countsAsText(counts && atEnds(counts))]);
  }

  private *runningRows({ batch, groups, heads, texts, counts }: Joined, good: number): Generator<Batch> {
    const { heap } = this;
    const keyColumns = this.layout.by.length;
    const atRows = (soFar: Vector) => soFar.slice(1, good + 1);
    const vectors = [
      ...batch.slice(0, good).vectors.slice(0, keyColumns),
      ...heads.vectors.slice(keyColumns).map((vector) => vector.take(groups, good)),
      ...texts.map(atRows),
      ...this.countsAsText(counts && atRows(counts)),
    ];
    yield* inSmallSlices(new Batch(heap, good, vectors, batch.origins));
  }

  private countsAsText(counts: Vector | undefined): Vector[] {
    if (!counts) return [];
    const bytes = counts.rows * COUNT_DIGITS;
    this.heap.kernels.spellCounts(counts.cells, counts.rows, this.heap.scratch(bytes) + bytes);
    return [counts];
  }
}

/** In `running` mode a group's texts share their bytes, but a later step may copy each, so batches stay small. */
function* inSmallSlices(batch: Batch): Generator<Batch> {
  for (let from = 0, to = 0; from < batch.rows; from = to) {
    for (let bytes = 0; to < batch.rows && bytes < RUNNING_BYTES; to++) {
      for (const vector of batch.vectors) bytes += vector.length(to);
    }
    const mark = batch.heap.mark();
    yield batch.slice(from, to);
    batch.heap.rewind(mark);
  }
}
