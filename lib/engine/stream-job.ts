import { DataError, JobError } from '../columns/errors';
import { OutOfMemoryError } from '../kernels/heap';
import { failOnBadRow } from './bad-rows';
import { Pump } from './pump';
import { planRun, type RunPlan } from './read/inspect';
import type { StreamRequest, StreamResult } from './request';
import { RunState } from './run-state';
import { PartWriter } from './write/part-writer';
import { Rejects } from './write/rejects';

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
      const { parts } = writer.sequence;
      const onRead = (bytesRead: number) =>
        request.onProgress?.({ bytesRead, rowsRead: state.rows.read, parts: parts.length });
      await new Pump({ ...request, onRead }, plan, state, writer).run();
    } catch (error) {
      await writer?.sequence.abort();
      failure = firstFailure(error, state);
    }
    if (rejects.count > 0) await rejects.writeTo(request.openRejects());
  } finally {
    state.close();
  }
  const parts = failure ? [] : (writer?.sequence.parts ?? []);
  return {
    inputRows: state.inputRows,
    columns: writtenColumns(plan),
    parts,
    rows: { ...state.rows, written: parts.reduce((sum, part) => sum + part.rows, 0), rejected: rejects.count },
    warnings: state.warnings.list(),
    failure,
  };
}

export const writtenColumns = (plan: RunPlan | undefined): StreamResult['columns'] =>
  plan?.output.writer.fields.map(({ column: { name, type, length, precision } }) => ({
    name,
    type,
    length,
    precision,
  })) ?? [];

/** The error that the job or the data is to blame for. Any other is thrown on. */
export function firstFailure(error: unknown, state: RunState): JobError | DataError {
  if (error instanceof JobError) return error;
  if (error instanceof OutOfMemoryError) return new DataError(error.message);
  if (!(error instanceof DataError)) throw error;
  try {
    state.badRows.flush(error);
    return error;
  } catch (earlier) {
    if (earlier instanceof DataError) return earlier;
    throw earlier;
  }
}
