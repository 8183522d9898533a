import type { ByteSink, Storage } from '../storage/storage';
import { listInputs } from './inputs';
import { located, type PlacedJob } from './placed-job';
import { pinnedReader } from './stage';
import type { StreamResult } from './stream/request';
import { streamJob } from './stream/stream-job';

export interface Pipes {
  /** Takes the parts, one after another. */
  readonly parts: ByteSink['write'];
  readonly rejects: ByteSink['write'];
  readonly signal?: AbortSignal;
}

const sinkTo = (write: ByteSink['write']): ByteSink => ({ write, close: async () => {}, abort: async () => {} });

/** Runs a job without storing anything, not even a manifest. */
export async function pipeJob(storage: Storage, placed: PlacedJob, pipes: Pipes): Promise<StreamResult> {
  const { inputs, warnings } = await listInputs(storage, placed);
  const result = await streamJob({
    job: placed.job,
    files: inputs,
    read: pinnedReader(storage, inputs, pipes.signal),
    openPart: () => sinkTo(pipes.parts),
    openRejects: () => sinkTo(pipes.rejects),
    signal: pipes.signal,
  });
  const failure = result.failure && located(placed, result.failure);
  return { ...result, warnings: [...warnings, ...result.warnings], failure };
}
