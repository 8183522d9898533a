// Staged files have no extension, so that no other job's glob or trigger takes them for data.

import type { StreamResult } from '../engine/request';
import type { PartId } from '../plan/parts';
import { ObjectGoneError, type Storage } from '../storage/storage';
import { digest } from './documents';
import type { Manifest } from './manifest';
import type { Session } from './session';

export const attemptFolder = ({ work }: Session, { run, attempt }: Pick<Manifest, 'run' | 'attempt'>): string =>
  `${work}${run}.${attempt}`;

export function stagedPart(folder: string, { output, partition, index }: PartId): string {
  return `${folder}/${output || partition ? `${digest([output, partition], 24)}-` : ''}${index}`;
}

export const stagedRejects = (folder: string): string => `${folder}/rejects`;

/** Clears this attempt's files and those of earlier ones, but not those of a later one, which may be under way. */
export async function clearWork(session: Session, { run, attempt: last }: Manifest): Promise<void> {
  for (let attempt = last; attempt > 0; attempt--)
    await session.storage.clear(attemptFolder(session, { run, attempt }));
}

/** The runs that have files in the work area, whichever job they belong to. */
export async function stagedRuns({ storage, work }: Session): Promise<Set<string>> {
  const runs = new Set<string>();
  for await (const { path } of storage.list(work)) runs.add(path.slice(work.length).replace(/[./].*/s, ''));
  return runs;
}

export interface Staged extends StreamResult {
  /** The attempt's own, where `stagedPart` finds the parts. */
  readonly folder: string;
  readonly rejects?: { readonly from: string; readonly bytes: number };
}

export async function stagedIn(storage: Storage, folder: string, result: StreamResult): Promise<Staged> {
  const rejectsPath = stagedRejects(folder);
  const rejects = result.rows.rejected > 0 ? await storage.stat(rejectsPath) : undefined;
  if (!rejects && result.rows.rejected > 0 && !result.failure) throw new ObjectGoneError(rejectsPath);
  return { ...result, folder, rejects: rejects && { from: rejectsPath, bytes: rejects.bytes } };
}
