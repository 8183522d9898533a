import type { Batch } from '../../columns/batch';
import type { Vector } from '../../columns/vector';
import type { PlannedFile, RunPlan } from '../../engine/read/inspect';
import type { Position, Span, Trailer } from '../../formats/input-format';
import type { FileTally } from '../../plan/control-totals';
import type { Stage } from '../../plan/steps';
import { type StreamPosition, type Stretch, streamStart } from '../../steps/step';
import type { KeyChanges } from '../../values/keys';
import { keyText } from './row-index';
import type { GroupEnds, Positions, Scope, ShardReport, ShardTask } from './shard';

const DISCARD: Stage = { input: [], columns: [], start: () => ({ push: () => [], end: () => [] }) };

/** Fits a run's plan to one shard, and watches what the shard's neighbours must agree with. */
export class ShardView {
  /** The file being read. Places number a shard's files from 0, and `known` gives their positions in the run. */
  reading = 0;
  private began?: Position;
  private ended?: Position;
  private head?: ShardReport['head'];
  private tail?: FileTally;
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
    const stages = this.stretched(plan.stages, 'run', !isLast);
    return {
      ...plan,
      files: plan.files.map((file, index) => this.pieceOf(file, index, index === plan.files.length - 1)),
      stages: counting ? [...stages.slice(0, stages.findLastIndex(({ needs }) => needs) + 1), DISCARD] : stages,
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
    const tally: FileTally = { rows: 0, skipped: 0, totals: [] };
    if (from) this.head = { tally };
    if (isLast) this.tail = tally;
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
      this.head = { tally: { ...tally }, trailer };
    };
    const stages = this.stretched(file.plan.stages, this.known[index] as number, to !== undefined);
    return {
      ...file,
      format: { ...file.format, read: (...given) => this.watched(file.format.read(...given)) },
      plan: { ...file.plan, stages },
      piece: { span, tally, checkTrailer: from && keepTrailer },
    };
  }

  private async *watched(batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
    for await (const batch of batches) {
      if (this.source) this.source.batch = batch;
      yield batch;
    }
    this.source = undefined;
  }

  private stretched(stages: readonly Stage[], scope: Scope, continues: boolean): Stage[] {
    return stages.map((stage, index) => {
      if (stage.needs === undefined || stage.needs === 'all') return stage;
      const { rows, last } = this.task.positions[`${scope}/${index}`] ?? streamStart();
      const position = { rows, last: { ...last, file: this.known.indexOf(last.file) } };
      this.positions.set(`${scope}/${index}`, position);
      const stretch: Stretch = { position, continues, sawKeys: (...seen) => this.sawKeys(scope, ...seen) };
      return { ...stage, start: (context) => stage.start({ ...context, stretch }) };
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
    const { file, line } = batch.place(row);
    const { batch: read, offsetOf, start = 0 } = this.source ?? {};
    for (let at = 0; read && offsetOf && file === this.reading && at < read.rows; at++) {
      if (read.place(at).line !== line) continue;
      const offset = offsetOf(read, at);
      return offset > start ? { file: this.known[file] as number, line, offset } : undefined;
    }
    return undefined;
  }
}
