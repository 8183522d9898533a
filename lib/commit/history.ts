// A job's past runs.
import { posix } from 'node:path';
import pMap from 'p-map';
import { VARIES } from '../job/outline';
import { RUN_ID } from '../job/paths/name-template';
import { type ListedObject, REQUESTS_AT_ONCE, type Storage } from '../storage/storage';
import { readManifest } from './claim';
import type { Manifest } from './manifest';

const MANIFEST_NAME = new RegExp(`/${RUN_ID}\\.json$`);

/** The manifests whose paths start with `prefix`, the last written first. */
export async function listManifests(storage: Storage, prefix: string, depth = 0): Promise<ListedObject[]> {
  const found: ListedObject[] = [];
  for await (const file of storage.list(prefix, depth)) if (MANIFEST_NAME.test(file.path)) found.push(file);
  return found.sort((a, b) => b.modified - a.modified);
}

/** The manifests in a job's folder of runs. If that holds `VARIES` for a date, they are those of every day. */
export async function manifestsOfJob(storage: Storage, folder: string): Promise<ListedObject[]> {
  const [prefix = '', ...dated] = folder.split(VARIES);
  const found = await listManifests(storage, prefix, dated.length > 0 ? Number.POSITIVE_INFINITY : 0);
  return found.filter(({ path }) => posix.basename(posix.dirname(path)) === posix.basename(folder));
}

export type PastRun = { readonly path: string } & ({ readonly manifest: Manifest } | { readonly error: unknown });

/** One manifest that cannot be read does not hide the rest. */
export async function readRuns(storage: Storage, files: readonly ListedObject[]): Promise<PastRun[]> {
  const read = ({ path }: ListedObject): Promise<PastRun[]> =>
    readManifest({ storage }, path).then(
      (found) => (found ? [{ path, manifest: found.value }] : []),
      (error) => [{ path, error }],
    );
  return (await pMap(files, read, { concurrency: REQUESTS_AT_ONCE })).flat();
}
