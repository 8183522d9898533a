// A name without `{run}` is one that several runs may want. Not every server honours a condition on a copy, so a run
// first reserves the name with a conditional write, and holds it until it has published or never can.
import * as z from 'zod';
import { Refusal } from '../columns/errors';
import { type Destination, partIndex, partPath } from '../job/paths/name-template';
import type { Content, Storage } from '../storage/storage';
import { type Claim, readManifest } from './claim';
import type { NamedDestination } from './destinations';
import { digest, readDocument, swapDocument } from './documents';
import type { Manifest } from './manifest';
import { holderSchema, recoverHolder } from './recover';
import { ConflictError, retryOnConflict, type Session } from './session';
import { isInPlace, type KnownFile } from './verify';

/** A holder has staged its parts already, so it is soon done. A function waits this long for it, then retries later. */
const MAX_WAIT_MS = 5000;

const nameOwner = z.object({
  manifest: z.string().optional(),
  /** Of the run's trigger. */
  time: z.iso.datetime().optional(),
  /** No part from this number on was written. */
  parts: z.int().min(0),
  /** The path of the run's upload, or of its only input. */
  source: z.string().optional(),
});

const reservationSchema = z.object({
  version: z.literal(1),
  destination: z.string(),
  holder: z.object({ ...nameOwner.shape, ...holderSchema.shape }),
  /** What the name held before, and still holds unless the holder succeeded. */
  before: nameOwner,
  /** The trigger's time of the last run that found no file under the name. */
  foundEmptyAt: z.iso.datetime().optional(),
});

type Reservation = z.output<typeof reservationSchema>;
type Owner = z.output<typeof nameOwner>;

interface NameRequest extends NamedDestination {
  /** The folder of reservations. */
  readonly folder: string;
  /** What the run would put under the name, in order. */
  readonly files: readonly Content[];
  readonly onExisting: 'fail' | 'replace';
}

/** An earlier run's parts that the new ones do not overwrite, or why a newer run keeps the name. */
export type Reserved = { readonly surplus: string[]; readonly exclusive?: boolean } | { readonly superseded: string };

const reservationPath = (folder: string, destination: Destination) => `${folder}${digest(destination, 32)}.json`;

export function reserveName(claim: Claim, request: NameRequest): Promise<Reserved> {
  const { session } = claim;
  const maxWaitMs = session.deadline === undefined ? Number.POSITIVE_INFINITY : MAX_WAIT_MS;
  return retryOnConflict(session, maxWaitMs, () => tryReserve(claim, request));
}

async function tryReserve(claim: Claim, request: NameRequest): Promise<Reserved> {
  const { folder, destination, files, onExisting, holdsSource } = request;
  const { session, manifest } = claim;
  const path = reservationPath(folder, destination);
  const name = destination.join('{part}');
  const found = await readDocument(session.storage, path, reservationSchema);
  const isOurs = found?.value.holder.manifest === claim.path;
  const before: Owner = found ? await nameOwnerAfter(session, found.value, isOurs) : { parts: 0 };
  const known = Math.max(files.length, before.parts);
  const existing = await filesUnder(session.storage, destination, known);

  const { time } = manifest.trigger;
  const source = sourceOf(manifest);
  const isOtherSource = holdsSource && before.source !== undefined && before.source !== source?.path;
  const newerBy = before.time ? Date.parse(before.time) - Date.parse(time) : Number.NEGATIVE_INFINITY;
  // Events count whole seconds, so an empty placeholder may have the time of the file that followed it.
  const isLatePlaceholder = source?.bytes === 0 && source.path === before.source && newerBy >= 0;
  if (isLatePlaceholder || (onExisting === 'replace' && !isOtherSource && newerBy > 0)) {
    return { superseded: `${name} is held by a run with a newer trigger (${before.manifest})` };
  }

  const [first] = existing.values();
  if (first && isOtherSource) {
    const clash = `${first} was made from ${before.source}, and ${source?.path} gives the same {source}`;
    throw new Refusal('name-taken', `${clash}; rename one of them, or put {run} in output.name`);
  }
  if (onExisting === 'replace') requireOneSeries(existing, known);
  else if (first) {
    const own = isOurs ? files.map((file, index) => ({ ...file, path: partPath(destination, index) })) : [];
    await requireOwn(session, existing, [...own, ...(await placeholderFiles(session, before, manifest))], before);
  }

  const holder = { manifest: claim.path, owner: claim.owner, time, parts: files.length, source: source?.path };
  const foundEmptyAt = first ? found?.value.foundEmptyAt : time;
  const reservation = { version: 1, destination: name, holder, before, foundEmptyAt };
  if (!(await swapDocument(session.storage, path, reservation, found?.tag)))
    throw new ConflictError(`another run reserved ${name}`);
  const surplus = [...existing].flatMap(([index, file]) => (index < files.length ? [] : file));
  return { surplus, exclusive: onExisting === 'fail' && !first };
}

const sourceOf = ({ trigger, inputs }: Manifest) =>
  inputs.length === 1 ? inputs[0] : inputs.find(({ path }) => path === trigger.path);

/** Whose files are under the name once its holder has finished, or can no longer. */
async function nameOwnerAfter(session: Session, { holder, before }: Reservation, isOurs: boolean): Promise<Owner> {
  const { manifest, time, parts, source } = holder;
  const maxParts = Math.max(parts, before.parts);
  if (isOurs) return { ...before, parts: maxParts };
  const run = await recoverHolder(session, holder);
  // An old manifest may have been deleted while its parts remain.
  if (!run) return { manifest, time, parts: maxParts, source };
  return run.status === 'succeeded'
    ? { manifest, time, parts, source: sourceOf(run)?.path }
    : { ...before, parts: maxParts };
}

/** Each file's path, by its number. A number of more than five digits, such as a date, counts only below `known`. */
async function filesUnder(storage: Storage, destination: Destination, known: number): Promise<Map<number, string>> {
  const [prefix = '', ...rest] = destination;
  const files = new Map<number, string>();
  for await (const { path } of storage.list(prefix, rest.join('').split('/').length - 1)) {
    const index = partIndex(destination, path);
    if (index !== undefined && index < Math.max(known, 100_000)) files.set(index, path);
  }
  return files;
}

/** Past the `known` parts, files that go on counting are an earlier run's. One after a gap may be anybody's. */
function requireOneSeries(existing: ReadonlyMap<number, string>, known: number): void {
  let end = known;
  while (existing.has(end)) end++;
  const stray = [...existing].find(([index]) => index > end)?.[1];
  if (!stray) return;
  throw new Refusal(
    'name-taken',
    `${stray} is named like a part, but no run is known to have written it; move or delete it`,
  );
}

/** A mounted bucket stores a new file first with no bytes. What a run made of that gives way to the real file's parts. */
async function placeholderFiles(session: Session, owner: Owner, manifest: Manifest): Promise<KnownFile[]> {
  const run = owner.manifest ? (await readManifest(session, owner.manifest))?.value : undefined;
  const source = run && sourceOf(run);
  if (!run || source?.bytes !== 0 || source.path !== sourceOf(manifest)?.path) return [];
  const list = run.redshiftManifest && (await session.storage.stat(run.redshiftManifest));
  return list ? [...run.parts, list] : run.parts;
}

/** Under `onExisting: fail`, a run overwrites only its `own` files, and only while they are as it wrote them. */
async function requireOwn(
  session: Session,
  existing: ReadonlyMap<number, string>,
  own: readonly KnownFile[],
  owner: Owner,
) {
  const byPath = new Map(own.map((file) => [file.path, file]));
  for (const path of existing.values()) {
    const file = byPath.get(path);
    if (file && (await isInPlace(session.storage, file))) continue;
    const writer = owner.manifest ? `another run holds that name (${owner.manifest})` : 'no run is known to hold it';
    throw new Refusal(
      'name-taken',
      `${path} exists, and ${writer}; set output.onExisting: replace, or put {run} in the name`,
    );
  }
}

/** Whether a later run overwrote the files that the run of `manifestPath` put under a name, and none was collected. */
export async function wasReplaced(
  session: Session,
  folder: string,
  destination: Destination,
  manifestPath: string,
  { trigger }: Manifest,
) {
  const found = await readDocument(session.storage, reservationPath(folder, destination), reservationSchema);
  if (!found) return false;
  const { holder, before, foundEmptyAt = trigger.time } = found.value;
  if (holder.manifest === manifestPath || Date.parse(foundEmptyAt) > Date.parse(trigger.time)) return false;
  if (holder.parts > 0 && (await filesUnder(session.storage, destination, holder.parts)).size === 0) return false;
  if (before.manifest !== manifestPath) return true;
  const status = (await readManifest(session, holder.manifest))?.value.status;
  return status !== 'running' && status !== 'failed' && status !== 'skipped';
}
