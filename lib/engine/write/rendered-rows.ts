// Batches to the bytes that the parts will hold, with what the cutter needs to know about each row.
import { type Batch, slicesFor } from '../../columns/batch';
import type { DataError } from '../../columns/errors';
import { RowErrors } from '../../columns/row-errors';
import type { Vector } from '../../columns/vector';
import { sum } from '../../expressions/aggregates/totals';
import type { OutputPlan } from '../../plan/output';
import type { PartTotals } from '../../plan/parts';
import type { StepContext } from '../../steps/step';
import { AdjacentKeys, encodeKeys, type KeyChanges } from '../../values/keys';
import { join } from '../../values/text/join';
import type { BatchSink } from '../execute';
import type { RunState } from '../run-state';
import type { RowRange } from './part-cutter';

/** The bytes of rows that lie back to back. The view lasts until the next allocation. */
export function bytesOf(lines: Vector): Uint8Array {
  const last = lines.rows - 1;
  return lines.heap.bytes.subarray(lines.start(0), lines.start(last) + lines.length(last));
}

export class RenderedRows implements RowRange {
  readonly count: number;

  constructor(
    readonly batch: Batch,
    readonly lines: Vector,
    readonly addends: readonly Vector[],
    /** The `keepTogether` keys, and where they change. */
    readonly groups: (KeyChanges & { readonly keys: Vector }) | undefined,
    private readonly context: StepContext,
  ) {
    this.count = batch.rows;
  }

  bytes(from: number, to: number): number {
    return to > from ? this.lines.start(to - 1) + this.lines.length(to - 1) - this.lines.start(from) : 0;
  }

  totals(from: number, to: number): PartTotals {
    return { rows: to - from, bytes: this.bytes(from, to), sums: this.addends.map((vector) => sum(vector, from, to)) };
  }

  groupStart(row: number): number {
    if (!this.groups) return row;
    const { starts, count } = this.groups;
    return this.batch.heap.words.subarray(starts >> 2, (starts >> 2) + count).findLast((start) => start <= row) ?? -1;
  }

  failure(row: number, reason: string): DataError {
    return this.context.failure(this.batch, row, { code: 'part-too-large', reason });
  }
}

export interface RowSink {
  write(rows: RenderedRows): Promise<void>;
  end(): Promise<void>;
}

/** One output's sink: it renders each batch, and passes the rows on. */
export class RowRenderer implements BatchSink {
  private readonly context: StepContext;
  private readonly adjacentKeys: AdjacentKeys | undefined;

  constructor(
    private readonly plan: OutputPlan,
    state: RunState,
    private readonly sink: RowSink,
  ) {
    this.context = state.contextFor(plan);
    this.adjacentKeys = plan.keys.length > 0 ? new AdjacentKeys(state.heap) : undefined;
  }

  async write(whole: Batch): Promise<void> {
    const { plan, context } = this;
    for (const slice of slicesFor(whole, plan.writer.addedBytes)) {
      const errors = new RowErrors();
      const written = plan.writer.write(slice, { errors, countWarning: context.countWarning });
      const addends = plan.addends.map((addend) => addend(slice, errors));
      const keys = plan.keys.map(({ index }) => slice.vector(index));
      const batch = context.dropBadRows(slice, errors, slice.with([written, ...addends, ...keys]));
      if (batch.rows === 0) continue;

      const stored = plan.charset?.encodeRows(batch.vector(0)) ?? batch.vector(0);
      const lines = stored === written ? written : join(batch.heap, batch.rows, [stored], { separator: '' });
      this.checkRecordLength(batch, lines);
      const keysAt = 1 + addends.length;
      const groups = this.groupsOf(batch.vectors.slice(keysAt));
      await this.sink.write(new RenderedRows(batch, lines, batch.vectors.slice(1, keysAt), groups, context));
    }
  }

  end(): Promise<void> {
    return this.sink.end();
  }

  private groupsOf(vectors: readonly Vector[]): RenderedRows['groups'] {
    if (!this.adjacentKeys) return undefined;
    const keys = encodeKeys(
      this.plan.keys.map(({ column }, at) => ({ vector: vectors[at] as Vector, type: column.type })),
    );
    return { ...this.adjacentKeys.changes(keys), keys };
  }

  private checkRecordLength(batch: Batch, lines: Vector): void {
    const { options, frame } = this.plan;
    for (let row = 0; options.recordLength !== undefined && row < lines.rows; row++) {
      const length = lines.length(row) - frame.lineEnding.length;
      if (length === options.recordLength) continue;
      const hint = "check the fields' lengths, and the encoding if a character takes several bytes";
      const reason = `the line has ${length} bytes, and recordLength is ${options.recordLength}; ${hint}`;
      throw this.context.failure(batch, row, { code: 'record-length', reason });
    }
  }
}
