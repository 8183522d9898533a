// From an upload's event to its object and its run.
import { unescape as percentDecode } from 'node:querystring';
import { readManifest } from '../commit/claim';
import { digest } from '../commit/documents';
import { listManifests } from '../commit/history';
import { parseGlob } from '../job/paths/glob';
import { ownFiles } from '../job/paths/own-files';
import { type JobLocations, manifestPath } from '../job/resolved-job';
import { ObjectGoneError, type PinnedObject, type Storage, type StoredObject } from '../storage/storage';
import type { UploadTrigger } from './deployment';

const CLOCK_SLACK_MS = 3_600_000;

/** The paths that the event may mean and the job would read. Reports differ on whether EventBridge encodes keys. */
export function candidatePaths(locations: JobLocations, { bucket, key }: UploadTrigger): string[] {
  const { inputs, triggers } = locations.outline;
  const patterns = inputs.find(({ name }) => name === triggers.upload)?.path ?? [];
  const globs = patterns.map((pattern) => parseGlob(locations.root, pattern));
  const isInput = (path: string) =>
    !path.endsWith('/') && globs.some((glob) => glob.matches(path) && !ownFiles(locations, glob)(path));
  const decoded = percentDecode(key.replaceAll('+', ' '));
  return [...new Set([key, decoded])].map((each) => `s3://${bucket}/${each}`).filter(isInput);
}

const etagOf = ({ etag }: UploadTrigger) => etag.replaceAll('"', '');

/** The objects that have the event's bytes. One may be a later upload of the same bytes, with an event of its own. */
export async function withSameBytes(storage: Storage, paths: readonly string[], trigger: UploadTrigger) {
  const objects: StoredObject[] = [];
  for (const path of paths) {
    const object = await storage.stat(path);
    if (object?.etag === etagOf(trigger)) objects.push(object);
  }
  return objects;
}

export const isVersionOf = (trigger: UploadTrigger, { versionId }: StoredObject): boolean =>
  !trigger.versionId || !versionId || trigger.versionId === versionId;

export async function requireUnchanged(storage: Storage, { path, version, versionId }: PinnedObject): Promise<void> {
  const now = await storage.stat(path);
  if (now?.version !== version || now.versionId !== versionId) throw new ObjectGoneError(path);
}

// An id starts with what the event alone tells, so that the run can still be found once its object is gone.
const idStart = ({ outline }: JobLocations, path: string, trigger: UploadTrigger) =>
  digest([outline.name, path, etagOf(trigger)], 16);

export const uploadRunId = (locations: JobLocations, object: StoredObject, trigger: UploadTrigger): string =>
  idStart(locations, object.path, trigger) + digest(object.versionId ?? object.version, 8);

/** The manifests of runs that earlier deliveries of this event began, other than those of objects still `current`. */
export async function earlierRuns(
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
