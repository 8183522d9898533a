// Rows flow: each file, its input's own steps, cat, the job's steps.
import { Batch } from '../columns/batch';
import { Vector } from '../columns/vector';
import type { ReadContext, Source } from '../formats/input-format';
import type { FileTotals } from '../plan/control-totals';
import type { FilePlan } from '../plan/inputs';
import type { BoundStep } from '../plan/steps';
import type { Operator } from '../steps/step';
import type { PlannedFile } from './read/inspect';
import type { RunState } from './run-state';

/** Smaller batches spend more on the JavaScript between the kernels than they gain from the processor's cache. */
export const BATCH_BYTES = 1 << 20;

/** Stages at work, each feeding the next. */
export class Chain implements Operator {
  private readonly operators: Operator[];

  constructor(steps: readonly BoundStep[], state: RunState) {
    this.operators = steps.map((step) => step.start(state.contextFor(step.input, step.label)));
  }

  *push(batch: Batch, from = 0): Generator<Batch> {
    if (batch.rows === 0) return;
    const operator = this.operators[from];
    if (!operator) {
      yield batch;
      return;
    }
    const mark = batch.heap.mark();
    for (const result of operator.push(batch)) yield* this.push(result, from + 1);
    batch.heap.rewind(mark);
  }

  *end(): Generator<Batch> {
    for (const [index, operator] of this.operators.entries()) {
      for (const result of operator.end()) yield* this.push(result, index + 1);
    }
  }
}

/** One file's own columns and its leader's, with the rows counted and the trailer verified. */
export async function* readFile(
  { format, layout, leader = [], piece }: PlannedFile,
  { input, controlTotals }: FilePlan,
  source: Source,
  file: number,
  state: RunState,
  batchBytes: number,
): AsyncGenerator<Batch> {
  const { heap, job } = state;
  const totals: FileTotals = piece?.totals ?? { rows: 0, skipped: 0, sums: [] };
  const countRows = (rows: number) => {
    totals.rows += rows;
    state.rows.read += rows;
    state.inputRows[file] = totals.rows;
  };
  const context: ReadContext = {
    heap,
    limits: job.limits,
    file,
    batchBytes,
    badRecord(line, record, fault) {
      countRows(1);
      state.badRows.add({ file, line, path: source.path, record, ...fault });
    },
    countSkipped(lines) {
      totals.skipped += lines;
      state.rows.skipped += lines;
    },
    span: piece?.span,
    checkTrailer: piece?.checkTrailer ?? ((trailer) => controlTotals.verify(trailer, totals, source.path)),
  };
  for await (const { rows, vectors, origins, records } of format.read(source, layout, input, context)) {
    countRows(rows);
    const constants = input.leader?.fields.map(({ group }) => Vector.repeat(heap, rows, leader[group] ?? null)) ?? [];
    // Only the rejects file needs a row's text, and a step that holds rows back would have to keep it.
    const batch = new Batch(
      heap,
      rows,
      [...vectors, ...constants],
      origins,
      job.onError === 'reject' ? records : undefined,
    );
    if (rows > 0) totals.sums = controlTotals.add(totals.sums, batch);
    yield batch;
  }
}
