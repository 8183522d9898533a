import type { Batch } from '../../columns/batch';
import { Chain, readFile } from '../../engine/flow';
import type { PartialPlan, PlannedFile } from '../../engine/read/inspect';
import { sourceOf } from '../../engine/read/sources';
import type { RunState } from '../../engine/run-state';
import type { FilePlan } from '../../plan/inputs';
import { columnsAlong } from './columns-along';
import { FirstPart } from './first-part';
import type { ColumnsAt, PreviewRequest } from './report';
import { TableTap } from './table';

/** An input is read until it has given about this many lines or bad rows, or this much text. */
const SAMPLE_LINES = 12_000;
const SAMPLE_BAD_ROWS = 200;
const SAMPLE_BYTES = 4 << 20;
const BATCH_BYTES = 16 << 10;

/** Sends the start of each input through the real steps and the real output. */
export class Sampler {
  readonly tap: TableTap;
  readonly part: FirstPart | undefined;
  /** Some input has been left unread. */
  cut = false;
  files = 0;
  rows = 0;
  private readonly steps: Chain;
  private readonly tapped: FilePlan | undefined;
  private bytes = 0;

  constructor(
    private readonly request: PreviewRequest,
    private readonly plan: PartialPlan,
    private readonly state: RunState,
  ) {
    const { job, after } = request;
    const points = columnsAlong(job, plan);
    const asked = points.find(({ input, step }) => after && input === after.input && step === after.step);
    const at = asked ?? (points.at(-1) as ColumnsAt);
    this.tap = new TableTap(at, request.rows, (batch, row) => {
      const { file, line } = batch.origin(row);
      return { path: state.pathOf(file), line, provisional: this.cut };
    });
    this.tapped = plan.files.find(({ file, plan }) => plan && file.name === at.input)?.plan;
    this.steps = new Chain(this.tapped ? plan.steps : this.tap.into(plan.steps, at.step), state);
    this.part = plan.output && new FirstPart(plan.output, state);
  }

  /** `unplanned` names the inputs that have more files than the plan holds. */
  async run(unplanned: ReadonlySet<string>): Promise<void> {
    for (const { name } of this.request.job.inputs) {
      const hasRoom = this.allowance();
      for (const [index, file] of this.plan.files.entries()) {
        if (file.file.name === name && file.plan && !(await this.read(file, file.plan, index, hasRoom))) break;
      }
      this.cut ||= unplanned.has(name);
    }
    this.write(this.steps.end());
    this.state.badRows.flush();
    this.part?.end(this.cut);
  }

  /** Tells whether the sample has grown by less than one input's share since this call. */
  private allowance(): () => boolean {
    const { rows } = this.state;
    const { bytes, rows: read } = this;
    const { skipped, rejected } = rows;
    return () =>
      this.rows - read + rows.skipped - skipped < SAMPLE_LINES &&
      rows.rejected - rejected < SAMPLE_BAD_ROWS &&
      this.bytes - bytes < SAMPLE_BYTES;
  }

  /** Returns whether the file was read to its end. */
  private async read(file: PlannedFile, plan: FilePlan, index: number, hasRoom: () => boolean): Promise<boolean> {
    const { state, tap } = this;
    const own = new Chain(plan === this.tapped ? tap.into(plan.steps, tap.at.step + 1) : plan.steps, state);
    const source = sourceOf(file.file, this.request.read);
    const uncounted = state.rows.read - this.rows;
    let whole = true;
    this.files++;
    for await (const batch of readFile(file, plan, source, index, state, BATCH_BYTES)) {
      // Asked only once there is more, so that an input which just fits is known to be whole.
      whole = hasRoom();
      if (!whole) break;
      this.rows = state.rows.read - uncounted;
      this.bytes += batch.records?.byteBound ?? 0;
      for (const rows of own.push(batch)) this.write(this.steps.push(rows));
      state.badRows.flush();
      this.request.signal?.throwIfAborted();
    }
    this.cut ||= !whole;
    const mark = state.heap.mark();
    for (const rows of own.end()) this.write(this.steps.push(rows));
    state.heap.rewind(mark);
    return whole;
  }

  private write(batches: Iterable<Batch>): void {
    for (const batch of batches) this.part?.write(batch, this.cut);
  }
}
