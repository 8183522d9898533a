// A run by hand: the same job over the same files is the same run.
import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { readManifest } from '../commit/claim';
import { destinationsOf } from '../commit/destinations';
import { digest } from '../commit/documents';
import { failedBy, isFinal } from '../commit/failure';
import { isSuperseded } from '../commit/fixed-names';
import type { ListedPart, Manifest } from '../commit/manifest';
import { endAbandoned, recoverRun } from '../commit/recover';
import { endRun } from '../commit/release';
import { BusyError, ConflictError, retryOnConflict, type Session } from '../commit/session';
import { listed, type RunStart, startManifest } from '../commit/start';
import { totalBytes } from '../commit/summary';
import { stagedRuns } from '../commit/work-area';
import type { Progress } from '../engine/counts';
import { type Listing, listInputs } from '../engine/read/list-inputs';
import { fingerprintOf } from '../job/fingerprint';
import { asFolder, isS3 } from '../job/paths/paths';
import { manifestPath, type ResolvedJob } from '../job/resolved-job';
import type { InputFile } from '../plan/input-file';
import { REQUESTS_AT_ONCE, type Storage, StorageError } from '../storage/storage';
import { attempt, claimRun } from './attempt';

export interface RunOptions extends Pick<Session, 'signal' | 'onWait'> {
  /** Makes a new run, even if this one was done before. */
  readonly force?: boolean;
  readonly onProgress?: (progress: Progress, inputBytes: number) => void;
}

export interface RunResult {
  readonly manifestPath: string;
  readonly manifest: Manifest;
  /** Another call did the run. */
  readonly doneBefore?: boolean;
  /** What stopped this call, if it was neither the job nor the data. Storage may then lack the manifest. */
  readonly fault?: unknown;
}

/** Runs the job, or waits for the call that is running it. The manifest tells how it went. */
export async function runJob(storage: Storage, resolved: ResolvedJob, options: RunOptions = {}): Promise<RunResult> {
  const { job, params, root, folders } = resolved;
  const { signal, onWait, force, onProgress } = options;
  const session = { storage, signal, onWait, work: `${isS3(folders.output) ? asFolder(root) : folders.output}_work/` };
  const trigger = { kind: 'command', time: new Date().toISOString() } as const;

  const listing: Listing & { error?: unknown } = await listInputs(storage, resolved).catch((error) => {
    if (isFinal(error) || error instanceof StorageError) return { inputs: [], warnings: [], error };
    throw error;
  });
  const { inputs } = listing;
  const run = runId(resolved, inputs, 'error' in listing, force);
  const start: RunStart = { job: job.name, run, trigger, params, ...listed(listing) };
  const path = manifestPath(resolved, run);
  const inputBytes = totalBytes(inputs);

  try {
    await recoverDeadRuns(session, resolved, run);
    return await retryOnConflict(session, Number.POSITIVE_INFINITY, async () => {
      const found = await recoverRun(session, path);
      if (found?.endedNow) return { manifestPath: path, manifest: found.value };
      if (found?.value.status === 'succeeded' && (await isInPlace(session, resolved, found.value))) {
        return { manifestPath: path, manifest: found.value, doneBefore: true };
      }
      const claim = await claimRun(session, path, start, found);
      const manifest = await ('error' in listing
        ? endRun(claim, failedBy(listing.error))
        : attempt(claim, { resolved, onProgress: onProgress && ((progress) => onProgress(progress, inputBytes)) }));
      return { manifestPath: path, manifest };
    });
  } catch (fault) {
    const stored = (await readManifest(session, path).catch(() => undefined))?.value;
    const isOurs = stored?.trigger.time === trigger.time && stored.status !== 'running';
    return { manifestPath: path, manifest: isOurs ? stored : { ...startManifest(start), ...failedBy(fault) }, fault };
  }
}

/** The hashed values and their order must not change, or finished runs would get new ids and run again. */
function runId({ job, folders }: ResolvedJob, files: readonly InputFile[], unlisted: boolean, force?: boolean): string {
  const inputs = files.map(({ name, path, version, versionId, bytes }) => {
    return { name, path, version, versionId, bytes, rows: 0 };
  });
  return digest([fingerprintOf(job), folders.output, inputs, unlisted, force && randomUUID()], 24);
}

/** Whether all that a run published is still there, and still its own. */
async function isInPlace(session: Session, resolved: ResolvedJob, manifest: Manifest): Promise<boolean> {
  const { storage } = session;
  const { parts, redshift } = destinationsOf(resolved, manifest);
  for (const name of [parts, redshift]) {
    const path = manifestPath(resolved, manifest.run);
    if (name?.fixed && (await isSuperseded(session, resolved.undatedFolders.names, name.destination, path)))
      return false;
  }
  if (manifest.redshiftManifest && !(await storage.stat(manifest.redshiftManifest))) return false;
  const isThere = async ({ path, bytes }: ListedPart) => (await storage.stat(path))?.bytes === bytes;
  return (await pMap(manifest.parts, isThere, { concurrency: REQUESTS_AT_ONCE })).every(Boolean);
}

/** Ends the runs of killed commands. They have no reaper, and are never run again once their inputs change. */
async function recoverDeadRuns(session: Session, resolved: ResolvedJob, ownRun: string): Promise<void> {
  for (const run of await stagedRuns(session)) {
    const path = manifestPath(resolved, run);
    try {
      if (run === ownRun || (await readManifest(session, path))?.value.trigger.kind !== 'command') continue;
      const found = await recoverRun(session, path);
      if (found?.value.status === 'running') await endAbandoned(session, path, found, failedBy('its process died'));
    } catch (error) {
      // Another run's trouble must not hold up this one.
      if (![BusyError, ConflictError, StorageError].some((kind) => error instanceof kind)) throw error;
    }
  }
}
