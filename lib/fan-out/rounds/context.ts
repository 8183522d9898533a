import type { ReadFile } from '../../engine/request';
import type { Job } from '../../job/schema/job';
import { ObjectGoneError, type PinnedObject, type Storage } from '../../storage/storage';
import { writeFile } from '../../storage/write-file';

/** What the coordinator and the workers of one attempt have in common. They share nothing but its folder. */
export interface FanOutContext {
  readonly job: Job;
  readonly storage: Storage;
  /** The attempt's own. */
  readonly folder: string;
}

/** A context at one task. */
export interface TaskContext extends FanOutContext {
  /** What the names of the task's files start with. */
  readonly prefix: string;
}

export const writeJson = (storage: Storage, path: string, value: unknown): Promise<void> =>
  writeFile(storage, path, [Buffer.from(JSON.stringify(value))]);

/** Only for what `writeJson` wrote in the same attempt, so it is taken on trust. */
export async function readJson<T>(storage: Storage, path: string): Promise<T> {
  const found = await storage.get(path);
  if (!found) throw new ObjectGoneError(path);
  return JSON.parse(found.text);
}

export async function pin(storage: Storage, path: string): Promise<PinnedObject> {
  const found = await storage.stat(path);
  if (!found) throw new ObjectGoneError(path);
  return { path, version: found.version, bytes: found.bytes };
}

export function readerIn({ storage }: FanOutContext): ReadFile {
  return (file, range) => storage.read(file, { range });
}
