import type { Batch } from '../../columns/batch';
import type { Vector } from '../../columns/vector';
import type { PlannedFile, RunPlan } from '../../engine/read/inspect';
import type { Position, Span, Trailer } from '../../formats/input-format';
import type { FileTotals } from '../../plan/control-totals';
import type { BoundStep } from '../../plan/steps';
import { type ShardContext, type StreamPosition, streamStart } from '../../steps/step';
import type { KeyChanges } from '../../values/keys';
import { keyText } from './row-index';
import type { GroupEnds, Positions, Scope, ShardReport, ShardTask } from './shard';

const DISCARD: BoundStep = { input: [], columns: [], start: () => ({ push: () => [], end: () => [] }) };

/** Fits a run's plan to one shard, and watches what the shard's neighbours must agree with. */
export class ShardView {
  /** The file being read. Places number a shard's files from 0, and `known` gives their positions in the run. */
  reading = 0;
  private began?: Position;
  private ended?: Position;
  private head?: ShardReport['head'];
  private tail?: FileTotals;
  private groups?: GroupEnds;
  private seeksSecondGroup = true;
  private source?: { readonly start: number; readonly offsetOf: (batch: Batch, row: number) => number; batch?: Batch };
  private readonly positions = new Map<keyof Positions, StreamPosition>();

  constructor(
    private readonly task: ShardTask,
    private readonly known: readonly number[],
  ) {}

  of(plan: RunPlan): RunPlan {
    const { counting, isLast } = this.task;
    const steps = this.stretched(plan.steps, 'run', !isLast);
    return {
      ...plan,
      files: plan.files.map((file, index) => this.pieceOf(file, index, index === plan.files.length - 1)),
      steps: counting ? [...steps.slice(0, steps.findLastIndex(({ needs }) => needs) + 1), DISCARD] : steps,
    };
  }

  report(): Pick<ShardReport, 'began' | 'ended' | 'positions' | 'groups' | 'head' | 'tail'> {
    const { began, ended, groups, head, tail, known } = this;
    const { to } = this.task;
    const goesOn = (name: string) => name.startsWith('run/') || (to.within && name.startsWith(`${to.file}/`));
    const positions = [...this.positions]
      .filter(([name, { rows }]) => rows > 0 && goesOn(name))
      .map(([name, { rows, last }]) => [name, { rows, last: { ...last, file: known[last.file] } }]);
    return { began, ended, groups, head, tail, positions: Object.fromEntries(positions) };
  }

  private pieceOf(file: PlannedFile, index: number, isLast: boolean): PlannedFile {
    if (!file.plan) return file;
    const from = index === 0 ? this.task.from.within : undefined;
    const to = isLast ? this.task.to.within?.offset : undefined;
    const totals: FileTotals = { rows: 0, skipped: 0, sums: [] };
    if (from) this.head = { totals };
    if (isLast) this.tail = totals;
    const span: Span = {
      from,
      to,
      onStart: (at, offsetOf) => {
        if (from) this.began = at;
        this.reading = index;
        this.source = { start: index === 0 ? at.offset : -1, offsetOf };
      },
      onEnd: (at) => {
        if (isLast) this.ended = at;
      },
    };
    // Only the coordinator knows the totals of a file that began in an earlier shard.
    const keepTrailer = (trailer: Trailer) => {
      this.head = { totals: { ...totals }, trailer };
    };
    const steps = this.stretched(file.plan.steps, this.known[index] as number, to !== undefined);
    return {
      ...file,
      format: { ...file.format, read: (...given) => this.watched(file.format.read(...given)) },
      plan: { ...file.plan, steps },
      piece: { span, totals, checkTrailer: from && keepTrailer },
    };
  }

  private async *watched(batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
    for await (const batch of batches) {
      if (this.source) this.source.batch = batch;
      yield batch;
    }
    this.source = undefined;
  }

  private stretched(steps: readonly BoundStep[], scope: Scope, continues: boolean): BoundStep[] {
    return steps.map((step, index) => {
      if (step.needs === undefined || step.needs === 'all') return step;
      const { rows, last } = this.task.positions[`${scope}/${index}`] ?? streamStart();
      const position = { rows, last: { ...last, file: this.known.indexOf(last.file) } };
      this.positions.set(`${scope}/${index}`, position);
      const shard: ShardContext = { position, continues, sawKeys: (...seen) => this.sawKeys(scope, ...seen) };
      return { ...step, start: (context) => step.start({ ...context, shard }) };
    });
  }

  private sawKeys(scope: Scope, batch: Batch, keys: Vector, { starts, count, backwards }: KeyChanges): void {
    const first = this.groups?.first ?? { scope, key: keyText(keys, 0) };
    // The stream's very first row is among the starts.
    const change = this.groups ? 0 : 1;
    let second = this.groups?.second;
    if (this.seeksSecondGroup && scope === first.scope && change < count) {
      const row = batch.heap.word(starts, change);
      if (row !== backwards) second = this.locate(batch, row);
      this.seeksSecondGroup = false;
    }
    this.groups = { first, second, last: { scope, key: keyText(keys, keys.rows - 1) } };
  }

  /** Where a row is in its file, if that is past the shard's start. */
  private locate(batch: Batch, row: number): GroupEnds['second'] {
    const { file, line } = batch.origin(row);
    const { batch: read, offsetOf, start = 0 } = this.source ?? {};
    for (let at = 0; read && offsetOf && file === this.reading && at < read.rows; at++) {
      if (read.origin(at).line !== line) continue;
      const offset = offsetOf(read, at);
      return offset > start ? { file: this.known[file] as number, line, offset } : undefined;
    }
    return undefined;
  }
}
