import { setImmediate } from 'node:timers/promises';
import type { Batch } from '../../columns/batch';
import { DataError, JobError } from '../../columns/errors';
import { OutOfMemoryError } from '../../kernels/heap';
import { failOnBadRow } from './bad-rows';
import { BATCH_BYTES, Chain, readFile } from './flow';
import { planRun, type RunPlan } from './inspect';
import { PartWriter } from './part-writer';
import { Rejects } from './rejects';
import { RowRenderer } from './rendered-rows';
import type { StreamRequest, StreamResult } from './request';
import { RunState } from './run-state';
import { Prefetcher } from './sources';

/** Local reads and writes never wait, so without a pause this often no signal or timer would be heard. */
const PAUSE_EVERY_MS = 50;

/** Streams a job's input files through its steps into parts. */
export async function streamJob(request: StreamRequest): Promise<StreamResult> {
  const { job, files, spillFolder } = request;
  const state: RunState = new RunState(
    job,
    files,
    job.onError === 'reject' ? (row) => rejects.add(row) : failOnBadRow,
    spillFolder,
  );
  const rejects = new Rejects(state.spill, job.maxRejects);
  let plan: RunPlan | undefined;
  let writer: PartWriter | undefined;
  let failure: Error | undefined;
  try {
    try {
      plan = await planRun(request, state.heap, state.warnings);
      writer = new PartWriter(plan.output, request, state);
      await new Pump(request, plan, state, writer).run();
    } catch (error) {
      await writer?.abort();
      failure = firstFailure(error, state);
    }
    if (rejects.count > 0) await rejects.writeTo(request.openRejects());
  } finally {
    state.close();
  }
  const parts = failure ? [] : (writer?.parts ?? []);
  return {
    inputRows: state.inputRows,
    columns:
      plan?.output.writer.fields.map(({ column: { name, type, length, precision } }) => ({
        name,
        type,
        length,
        precision,
      })) ?? [],
    parts,
    rows: { ...state.rows, written: parts.reduce((sum, part) => sum + part.rows, 0), rejected: rejects.count },
    warnings: state.warnings.list(),
    failure,
  };
}

/** The error that the job or the data is to blame for. Any other is thrown on. */
export function firstFailure(error: unknown, state: RunState): JobError | DataError {
  if (error instanceof JobError) return error;
  if (error instanceof OutOfMemoryError) return new DataError(error.message);
  if (!(error instanceof DataError)) throw error;
  try {
    state.badRows.settle(error);
    return error;
  } catch (earlier) {
    if (earlier instanceof DataError) return earlier;
    throw earlier;
  }
}

class Pump {
  private readonly steps: Chain;
  private readonly renderer: RowRenderer;
  private bytesRead = 0;
  private nextPause = 0;

  constructor(
    private readonly request: StreamRequest,
    private readonly plan: RunPlan,
    private readonly state: RunState,
    private readonly writer: PartWriter,
  ) {
    this.steps = new Chain(plan.stages, state);
    this.renderer = new RowRenderer(plan.output, state.contextFor(plan.output.input));
  }

  async run(): Promise<void> {
    const { state, request } = this;
    const sources = new Prefetcher(request.files, (file, range) => this.counted(request.read(file, range)));
    try {
      for (const [index, file] of this.plan.files.entries()) {
        const source = sources.source(index);
        if (!file.plan) continue;
        const own = new Chain(file.plan.stages, state);
        for await (const batch of readFile(file, file.plan, source, index, state, request.batchBytes ?? BATCH_BYTES)) {
          for (const rows of own.push(batch)) await this.write(this.steps.push(rows));
          await this.checkpoint();
        }
        const mark = state.heap.mark();
        for (const rows of own.end()) {
          await this.write(this.steps.push(rows));
          await this.checkpoint();
        }
        state.heap.rewind(mark);
      }
    } finally {
      await sources.close();
    }
    for (const rows of this.steps.end()) {
      await this.write([rows]);
      await this.checkpoint();
    }
    state.badRows.settle();
    await this.writer.end();
  }

  private async write(batches: Iterable<Batch>): Promise<void> {
    for (const batch of batches) for (const rows of this.renderer.render(batch)) await this.writer.write(rows);
  }

  private async checkpoint(): Promise<void> {
    const { request, state } = this;
    state.badRows.settle();
    if (performance.now() >= this.nextPause) {
      request.onProgress?.({ bytesRead: this.bytesRead, rowsRead: state.rows.read, parts: this.writer.parts.length });
      await setImmediate();
      this.nextPause = performance.now() + PAUSE_EVERY_MS;
    }
    request.signal?.throwIfAborted();
  }

  private async *counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      this.bytesRead += chunk.length;
      yield chunk;
    }
  }
}
