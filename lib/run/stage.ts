// Streams a run's parts into its attempt's own folder, where nobody looks for them.
import { isS3 } from '../job/paths';
import type { Job } from '../job/schema';
import { ObjectGoneError, REQUESTS_AT_ONCE, type Storage } from '../storage/storage';
import type { Claim } from './claim';
import type { RunInput } from './manifest';
import type { Progress, ReadFile, StreamResult } from './stream/request';
import { streamJob } from './stream/stream-job';
import { attemptFolder, stagedPart, stagedRejects } from './work-area';

export interface Staged extends StreamResult {
  /** The parts are `stagedPart(folder, index)`. */
  readonly folder: string;
  readonly rejects?: { readonly from: string; readonly bytes: number };
}

/** Reads each file at the version that `inputs` pins it to. */
export function pinnedReader(storage: Storage, inputs: readonly RunInput[], signal?: AbortSignal): ReadFile {
  const versionIds = new Map(inputs.map(({ path, versionId }) => [path, versionId]));
  return (file, range) => storage.read({ ...file, versionId: versionIds.get(file.path) }, { range, signal });
}

/** A generous guess at the largest part, for storage to size its requests by. */
function expectedBytes({ output }: Job, inputs: readonly RunInput[]): number {
  const growth = (path: string) => (/\.(gz|parquet)$/i.test(path) ? 20 : 2);
  return output.maxBytes ?? inputs.reduce((sum, { path, bytes }) => sum + bytes * growth(path), 0);
}

export async function stage(claim: Claim, job: Job, onProgress?: (progress: Progress) => void): Promise<Staged> {
  const { storage, signal } = claim.session;
  const { inputs } = claim.manifest;
  const folder = attemptFolder(claim.session, claim.manifest);
  const partBytes = expectedBytes(job, inputs);
  const result = await streamJob({
    job,
    files: inputs,
    read: pinnedReader(storage, inputs, signal),
    openPart: (index) => storage.create(stagedPart(folder, index), partBytes),
    openParts: isS3(folder) ? REQUESTS_AT_ONCE : 1,
    openRejects: () => storage.create(stagedRejects(folder)),
    signal,
    onProgress,
  });
  return stagedIn(storage, folder, result);
}

export async function stagedIn(storage: Storage, folder: string, result: StreamResult): Promise<Staged> {
  const rejectsPath = stagedRejects(folder);
  const rejects = result.rows.rejected > 0 ? await storage.stat(rejectsPath) : undefined;
  if (!rejects && result.rows.rejected > 0 && !result.failure) throw new ObjectGoneError(rejectsPath);
  return { ...result, folder, rejects: rejects && { from: rejectsPath, bytes: rejects.bytes } };
}
