// From `publishing` on, a run needs neither its job nor its inputs: the manifest says all that is left to do.
import pMap from 'p-map';
import { type Move, ObjectGoneError, REQUESTS_AT_ONCE } from '../storage/storage';
import type { Claim } from './claim';
import { type Stored, swapDocument } from './documents';
import type { Manifest } from './manifest';
import { partIds } from './parts';
import { ConflictError, type Session } from './session';
import { startManifest } from './start';
import { summarise } from './summary';
import { clearWork, stagedPart } from './work-area';

export function partMoves({ parts, publication }: Manifest): Move[] {
  const staged = partIds(parts).map((id) => stagedPart(publication?.from ?? '', id));
  return parts.map(({ path, bytes }, index) => ({ from: staged[index] as string, to: path, bytes }));
}

/** Makes a decided run visible, and ends it. `resumed` says that an earlier attempt may have begun to. */
export async function publish(claim: Claim, resumed: boolean, parts = partMoves(claim.manifest)): Promise<Manifest> {
  const { session, path, manifest } = claim;
  const { surplus = [], after = [] } = manifest.publication ?? {};
  try {
    await moveAll(claim, parts, resumed);
    await claim.keep();
    await session.storage.remove(surplus);
    for (const move of after) await moveAll(claim, [move], resumed);
  } catch (error) {
    if (error instanceof ObjectGoneError) await startOver(claim, error);
    throw error;
  }
  const success = { status: 'succeeded', finishedAt: new Date().toISOString(), publication: undefined } as const;
  // A failed event must not leave the run `publishing`: a retry would restore parts that a consumer has removed.
  const announced = await session.emit?.(summarise(path, { ...manifest, ...success })).then(
    () => true,
    () => false,
  );
  return finishRun(claim, success, announced);
}

/** Settles only once no move is under way, so that none lands after the lease is given up. */
async function moveAll(claim: Claim, moves: readonly Move[], resumed: boolean): Promise<void> {
  const { storage, deadline, signal } = claim.session;
  const errors: unknown[] = [];
  const moveOne = async (move: Move) => {
    if (errors.length > 0) return;
    try {
      // A function leaves the rest to its next delivery; an interrupted command has none, so it finishes.
      if (deadline !== undefined) signal?.throwIfAborted();
      await claim.keep();
      await storage.move({ ...move, resumed });
    } catch (error) {
      errors.push(error);
    }
  };
  await pMap(moves, moveOne, { concurrency: REQUESTS_AT_ONCE });
  if (errors.length > 0) throw errors[0];
}

/** The staged files are gone, so the run cannot be published: undoes the decision, and removes its published parts. */
async function startOver(claim: Claim, cause: ObjectGoneError): Promise<never> {
  const { manifest, session } = claim;
  // The file may be gone because another attempt took over and finished. Then this write is refused.
  await claim.update({ error: cause.message });
  await session.storage.remove(manifest.parts.map(({ path }) => path).filter((path) => path.includes(manifest.run)));
  const undecided = { ...startManifest(manifest), attempt: manifest.attempt, error: cause.message };
  await claim.end({ ...undecided, publication: undefined, redshiftManifest: undefined });
  throw new ConflictError(cause.message);
}

/** Records how the run ended, sends its event unless that is done, and clears its work area. */
export async function finishRun(claim: Claim, ending: Partial<Manifest>, announced = false): Promise<Manifest> {
  const needsEvent = !announced && ending.status !== 'skipped' && claim.manifest.trigger.kind !== 'command';
  return cleanUp(claim.session, claim.path, await claim.end({ ...ending, ...(needsEvent && { unannounced: true }) }));
}

/** What follows a run's end. Any later delivery does it again, in case its attempt died first. */
export async function cleanUp(session: Session, path: string, { value, tag }: Stored<Manifest>): Promise<Manifest> {
  const emit = value.unannounced && session.emit;
  if (emit) await emit(summarise(path, value));
  await clearWork(session, value);
  if (!emit) return value;
  // Last, so that after any fault the next delivery still reports the end, which is what raises the alarm.
  const manifest = { ...value, unannounced: undefined };
  await swapDocument(session.storage, path, manifest, tag);
  return manifest;
}
