// Finishes or ends the runs that other attempts left behind.
import * as z from 'zod';
import { Claim, isLive, readManifest } from './claim';
import { type Stored, swapDocument } from './documents';
import type { Manifest } from './manifest';
import { cleanUp, publish } from './publish';
import { endRun, releasingOnFault } from './release';
import { BusyError, ConflictError, type Session } from './session';

export interface RecoveredRun extends Stored<Manifest> {
  /** This call published the run, which leaves `tag` out of date, or sent its overdue event. */
  readonly endedNow?: boolean;
}

/** Takes a run as far as it goes without its job. Throws `BusyError` if a live attempt holds it. */
export async function recoverRun(session: Session, path: string): Promise<RecoveredRun | undefined> {
  const found = await readManifest(session, path);
  if (!found) return undefined;
  requireIdle(path, found.value);
  if (found.value.status === 'running') return found;
  if (found.value.status === 'publishing') {
    return { ...found, value: await rollForward(session, path, found), endedNow: true };
  }
  await cleanUp(session, path, found);
  if (!found.value.unannounced) return found;
  const announced = await readManifest(session, path);
  // A redrive may have claimed it meanwhile.
  if (announced?.value.attempt !== found.value.attempt) throw new ConflictError(`another attempt wrote ${path}`);
  return { ...announced, endedNow: true };
}

/** Ends a run that is `running` with nobody at work on it. */
export async function endAbandoned(session: Session, path: string, found: RecoveredRun, ending: Partial<Manifest>) {
  return endRun(await Claim.take(session, path, found.value, found.tag), ending);
}

/** The attempt that took a fixed name, or a ledger's inputs. */
export const holderSchema = z.object({ manifest: z.string(), owner: z.string() });

/**
 * Ensures that the holder has succeeded or can no longer do so, and gives its run's manifest. A later attempt at that
 * run may be under way, but must become the holder before it can decide.
 */
export async function recoverHolder(session: Session, holder: z.output<typeof holderSchema>) {
  const path = holder.manifest;
  const found = await readManifest(session, path);
  if (!found) return undefined;
  const { value, tag } = found;
  if (value.status !== 'publishing' && value.lease?.owner !== holder.owner) return value;
  requireIdle(path, value);
  if (value.status === 'publishing') return rollForward(session, path, found);
  if (await swapDocument(session.storage, path, { ...value, lease: undefined }, tag)) return value;
  throw new ConflictError(`another attempt wrote ${path}`);
}

function requireIdle(path: string, { lease }: Manifest): void {
  if (isLive(lease)) throw new BusyError(path, new Date(lease.until), lease.execution);
}

async function rollForward(session: Session, path: string, { value, tag }: Stored<Manifest>): Promise<Manifest> {
  const claim = await Claim.take(session, path, { ...value, attempt: value.attempt + 1, error: null }, tag);
  return releasingOnFault(claim, () => publish(claim, true));
}
