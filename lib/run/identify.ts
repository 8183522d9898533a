// Which run a trigger means. Its id hashes only the job's name and the trigger, so a redeploy cannot change it.

import { readManifest } from '../commit/claim';
import { digest } from '../commit/documents';
import { skippedFor } from '../commit/failure';
import { listManifests } from '../commit/history';
import type { Manifest } from '../commit/manifest';
import { endAbandoned, type RecoveredRun, recoverRun } from '../commit/recover';
import { BusyError, type Session } from '../commit/session';
import type { RunStart } from '../commit/start';
import { summarise } from '../commit/summary';
import { outlineJob } from '../job/outline';
import { readJob } from '../job/read-job';
import { type JobLocations, locationsOf, manifestPath } from '../job/resolved-job';
import type { Storage, StoredObject } from '../storage/storage';
import type { Deployment, Outcome, Trigger, UploadTrigger } from './deployment';
import { candidatePaths, etagOf, injectedTexts, isVersionOf, withSameBytes } from './upload';

const CLOCK_SLACK_MS = 3_600_000;

export interface TriggeredRun {
  /** The manifest's. */
  readonly path: string;
  /** With the dates as its only parameters, and no inputs yet. */
  readonly start: RunStart;
  readonly upload?: StoredObject;
  /** The parameters that the upload's metadata sets. */
  readonly injected?: Record<string, string>;
  /** Its manifest from earlier deliveries, after recovery. */
  readonly found?: RecoveredRun;
}

/** Gives an outcome instead if the trigger has no run left to do. */
export async function identify(
  session: Session,
  { jobFile, root }: Deployment,
  trigger: Trigger,
): Promise<TriggeredRun | Outcome> {
  const { scope, dates } = readJob(jobFile.root, {}, trigger.time);
  const params = Object.fromEntries([...scope].filter(([name, text]) => dates.includes(name) && text !== undefined));
  const outline = outlineJob(jobFile, { values: params });
  const locations = locationsOf(root, outline, dates.length > 0 ? outlineJob(jobFile).output : outline.output);
  const time = trigger.time.toISOString();

  const target =
    trigger.kind === 'upload'
      ? await uploadTarget(session, locations, trigger)
      : { run: digest([outline.name, time], 24) };
  if ('kind' in target) return target;
  const { run, upload } = target;
  const path = manifestPath(locations, run);
  const cause = { kind: trigger.kind, time, path: upload?.path };
  const start = { job: outline.name, run, trigger: cause, params, inputs: [], warnings: [] };
  const injected = upload && injectedTexts(outline.triggers.inject, upload);
  try {
    return { path, start, upload, injected, found: await recoverRun(session, path) };
  } catch (error) {
    if (error instanceof BusyError && error.execution)
      return { kind: 'fannedOut', execution: error.execution, until: error.until };
    throw error;
  }
}

async function uploadTarget(
  session: Session,
  locations: JobLocations,
  trigger: UploadTrigger,
): Promise<Outcome | { run: string; upload?: StoredObject }> {
  const named = `s3://${trigger.bucket}/${trigger.key}`;
  const paths = candidatePaths(locations, trigger);
  if (paths.length === 0) return { kind: 'skipped', reason: `${named} is not one of the job's inputs` };

  const current = await withSameBytes(session.storage, paths, trigger);
  const upload = current.find((object) => isVersionOf(trigger, object));
  const run = upload && uploadRunId(locations, upload, trigger);
  const reason = `${named} was replaced or deleted before its run was decided`;
  let outcome: Outcome = { kind: 'skipped', reason };
  for (const path of await earlierRuns(session.storage, locations, upload ? [upload.path] : paths, trigger, current)) {
    const found = await recoverRun(session, path);
    if (found?.value.status === 'running') await endAbandoned(session, path, found, skippedFor(reason));
    else if (found) outcome = recoveredOutcome(path, found);
  }
  return run ? { run, upload } : outcome;
}

/** Of a run that this delivery ended. */
export function outcomeOf(path: string, manifest: Manifest): Outcome {
  if (manifest.status === 'skipped') return { kind: 'skipped', reason: manifest.error ?? '' };
  return { kind: manifest.status === 'succeeded' ? 'succeeded' : 'failed', run: summarise(path, manifest) };
}

export const recoveredOutcome = (path: string, { value, endedNow }: RecoveredRun): Outcome =>
  endedNow ? outcomeOf(path, value) : { kind: 'alreadyDone', run: summarise(path, value) };

// An id starts with a hash of the event alone, so that the run can still be found once its object is gone.
const idStart = ({ outline }: JobLocations, path: string, trigger: UploadTrigger) =>
  digest([outline.name, path, etagOf(trigger)], 16);

const uploadRunId = (locations: JobLocations, object: StoredObject, trigger: UploadTrigger): string =>
  idStart(locations, object.path, trigger) + digest(object.versionId ?? object.version, 8);

/** The manifests of runs that earlier deliveries of this event began, other than those of objects still `current`. */
async function earlierRuns(
  storage: Storage,
  locations: JobLocations,
  paths: readonly string[],
  trigger: UploadTrigger,
  current: readonly StoredObject[],
): Promise<string[]> {
  const others = current.map((object) => manifestPath(locations, uploadRunId(locations, object, trigger)));
  const runs: string[] = [];
  for (const objectPath of paths) {
    const prefix = locations.folders.runs + idStart(locations, objectPath, trigger);
    for (const { path, modified } of await listManifests(storage, prefix)) {
      if (others.includes(path) || modified < Number(trigger.time) - CLOCK_SLACK_MS) continue;
      if ((await readManifest({ storage }, path))?.value.trigger.time === trigger.time.toISOString()) runs.push(path);
    }
  }
  return runs;
}
