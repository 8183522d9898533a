// A name without `{run}` is one that several runs may want. Not every server honours a condition on a copy, so a run
// first reserves the name with a conditional write, and holds it until it has published or never can.
import * as z from 'zod';
import { Refusal } from '../columns/errors';
import { type Destination, partPath } from '../job/paths/name-template';
import { type Claim, readManifest } from './claim';
import { digest, readDocument, swapDocument } from './documents';
import { holderSchema, recoverHolder } from './recover';
import { ConflictError, retryOnConflict, type Session } from './session';

/** A holder has staged its parts already, so it is soon done. A function waits this long for it, then retries later. */
const MAX_WAIT_MS = 5000;

const nameOwner = z.object({
  manifest: z.string().optional(),
  /** Of the run's trigger. */
  time: z.iso.datetime().optional(),
  /** No part from this number on was written. */
  parts: z.int().min(0),
});

const reservationSchema = z.object({
  version: z.literal(1),
  destination: z.string(),
  holder: z.object({ ...nameOwner.shape, ...holderSchema.shape }),
  /** What the name held before, and still holds unless the holder succeeded. */
  before: nameOwner,
});

type Reservation = z.output<typeof reservationSchema>;

interface NameRequest {
  /** The folder of reservations. */
  readonly folder: string;
  readonly destination: Destination;
  readonly parts: number;
  readonly onExisting: 'fail' | 'replace';
}

/** An earlier run's parts that the new ones do not overwrite, or why a newer run keeps the name. */
export type Reserved = { readonly surplus: string[] } | { readonly superseded: string };

const reservationPath = (folder: string, destination: Destination) => `${folder}${digest(destination, 32)}.json`;

export function reserveName(claim: Claim, request: NameRequest): Promise<Reserved> {
  const { session } = claim;
  const maxWaitMs = session.deadline === undefined ? Number.POSITIVE_INFINITY : MAX_WAIT_MS;
  return retryOnConflict(session, maxWaitMs, () => tryReserve(claim, request));
}

async function tryReserve(claim: Claim, { folder, destination, parts, onExisting }: NameRequest): Promise<Reserved> {
  const { session, manifest } = claim;
  const path = reservationPath(folder, destination);
  const name = destination.join('{part}');
  const found = await readDocument(session.storage, path, reservationSchema);
  const isOurs = found?.value.holder.manifest === claim.path;
  const before: Reservation['before'] = found ? await nameOwnerAfter(session, found.value, isOurs) : { parts: 0 };
  const paths = Array.from({ length: Math.max(parts, before.parts) }, (_, index) => partPath(destination, index));

  if (onExisting === 'replace' && before.time && Date.parse(before.time) > Date.parse(manifest.trigger.time)) {
    return { superseded: `${name} is held by a run with a newer trigger (${before.manifest})` };
  }
  const taken = onExisting === 'fail' && !isOurs && (await firstExisting(session, destination, paths));
  if (taken) {
    const writer = before.manifest ? `another run holds that name (${before.manifest})` : 'no run is known to hold it';
    const hint = 'set output.onExisting: replace, or put {run} in the name';
    throw new Refusal('name-taken', `${taken} exists, and ${writer}; ${hint}`);
  }

  const holder = { manifest: claim.path, owner: claim.owner, time: manifest.trigger.time, parts };
  const reservation = { version: 1, destination: name, holder, before };
  if (await swapDocument(session.storage, path, reservation, found?.tag)) return { surplus: paths.slice(parts) };
  throw new ConflictError(`another run reserved ${name}`);
}

/** Whose files are under the name once its holder has finished, or can no longer. */
async function nameOwnerAfter(session: Session, { holder, before }: Reservation, isOurs: boolean) {
  const { manifest, time, parts } = holder;
  const maxParts = Math.max(parts, before.parts);
  if (isOurs) return { ...before, parts: maxParts };
  const run = await recoverHolder(session, holder);
  // An old manifest may have been deleted while its parts remain.
  if (!run) return { manifest, time, parts: maxParts };
  return run.status === 'succeeded' ? { manifest, time, parts } : { ...before, parts: maxParts };
}

async function firstExisting({ storage }: Session, destination: Destination, paths: readonly string[]) {
  const wanted = new Set(paths);
  const depth = destination.slice(1).join('').split('/').length - 1;
  for await (const { path } of storage.list(destination[0] ?? '', depth)) if (wanted.has(path)) return path;
  return undefined;
}

/** Whether another run has put its files under a name that the run of `manifestPath` once published. */
export async function isSuperseded(session: Session, folder: string, destination: Destination, manifestPath: string) {
  const found = await readDocument(session.storage, reservationPath(folder, destination), reservationSchema);
  if (!found || found.value.holder.manifest === manifestPath) return false;
  if (found.value.before.manifest !== manifestPath) return true;
  const status = (await readManifest(session, found.value.holder.manifest))?.value.status;
  return status !== 'running' && status !== 'failed' && status !== 'skipped';
}
