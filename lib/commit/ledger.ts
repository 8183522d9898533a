// What a job's ticks have dealt with. It lists objects, since a slow multipart upload would slip past a time watermark.
import pMap from 'p-map';
import * as z from 'zod';
import type { JobLocations } from '../job/resolved-job';
import { haveSameBytes } from '../storage/s3-requests';
import { type PinnedObject, REQUESTS_AT_ONCE, type StoredObject } from '../storage/storage';
import { type Claim, readManifest } from './claim';
import { digest, readDocument, swapDocument } from './documents';
import type { Manifest } from './manifest';
import { holderSchema, recoverHolder } from './recover';
import { ConflictError, type Session } from './session';

const byPath = z.record(z.string(), z.string());

const ledgerSchema = z.object({
  version: z.literal(1),
  /** The one run that may read new objects. */
  active: holderSchema.optional(),
  /** The version that an incremental tick read. */
  consumed: byPath,
  /** A version that no tick need read: another run has, or it is a copy of an earlier one. */
  passedOver: byPath.default({}),
  /** A hash of the attributes that the object was uploaded with. */
  attributes: byPath.default({}),
});

type StoredLedger = z.output<typeof ledgerSchema>;

/** How many old entries one tick looks up: to see if they still exist, and to note their attributes. */
export const LOOKUPS_PER_TICK = 100;

const readLedger = ({ storage }: Session, locations: JobLocations) =>
  readDocument(storage, pathOf(locations), ledgerSchema);

/** The run that last took the ledger, unless it gave it back. */
export async function activeRun(session: Session, locations: JobLocations) {
  const path = (await readLedger(session, locations))?.value.active?.manifest;
  const found = path && (await readManifest(session, path));
  return found ? { path, manifest: found.value } : undefined;
}

/** The version of an object that a tick has read. Throws `BusyError` if one is reading it now. */
export async function versionConsumed(session: Session, locations: JobLocations, path: string) {
  const { active, consumed } = (await readLedger(session, locations))?.value ?? {};
  const versionIn = (run?: Manifest) => run?.inputs.find((input) => input.path === path)?.version;
  if (active && versionIn((await readManifest(session, active.manifest))?.value)) {
    const run = await recoverHolder(session, active);
    if (run?.status === 'succeeded') return versionIn(run);
  }
  return consumed?.[path];
}

export class Ledger {
  private readonly consumed: Map<string, string>;
  private readonly passedOver: Map<string, string>;
  private readonly attributes: Map<string, string>;
  private changed: boolean;

  private constructor(
    private readonly session: Session,
    private readonly path: string,
    stored: StoredLedger | undefined,
    private tag: string | undefined,
  ) {
    this.consumed = new Map(Object.entries(stored?.consumed ?? {}));
    this.passedOver = new Map(Object.entries(stored?.passedOver ?? {}));
    this.attributes = new Map(Object.entries(stored?.attributes ?? {}));
    this.changed = stored?.active !== undefined;
  }

  /** First recovers the active run: a success has consumed its inputs, and anything else releases them. */
  static async open(session: Session, locations: JobLocations): Promise<Ledger> {
    const found = await readLedger(session, locations);
    const ledger = new Ledger(session, pathOf(locations), found?.value, found?.tag);
    const run = found?.value.active && (await recoverHolder(session, found.value.active));
    if (run?.status === 'succeeded') ledger.consume(run);
    return ledger;
  }

  has({ path, version }: PinnedObject): boolean {
    return this.lastVersion(path) === version;
  }

  hasBytesOf({ path, version }: PinnedObject): boolean {
    const last = this.lastVersion(path);
    return last !== undefined && haveSameBytes(last, version);
  }

  hasAttributesOf({ path }: PinnedObject): boolean {
    return this.attributes.has(path);
  }

  /** S3 marks no copy as one. But an object is copied onto itself to change its attributes, and its bytes stay. */
  isCopy(object: StoredObject): boolean {
    return (
      this.hasBytesOf(object) && this.hasAttributesOf(object) && this.attributes.get(object.path) !== hashOf(object)
    );
  }

  noteAttributes(object: StoredObject): void {
    this.set(this.attributes, object.path, hashOf(object));
  }

  passOver({ path, version }: PinnedObject): void {
    this.set(this.passedOver, path, version);
  }

  /** Forgets the objects that no longer exist. `listed` holds all that exist of the paths that `wasSought` accepts. */
  async prune(listed: ReadonlySet<string>, wasSought: (path: string) => boolean): Promise<void> {
    const tables = [this.consumed, this.passedOver, this.attributes];
    const unseen = [...new Set(tables.flatMap((table) => [...table.keys()]))].filter((path) => !listed.has(path));
    const elsewhere: string[] = [];
    for (const path of unseen) {
      if (wasSought(path)) for (const table of tables) table.delete(path);
      else elsewhere.push(path);
    }
    const lookUp = async (path: string) => {
      // The job may no longer be allowed to look there.
      const exists = await this.session.storage.stat(path).catch(() => true);
      for (const table of tables) {
        const value = table.get(path);
        // What stays goes to the end, so the next tick looks up others.
        table.delete(path);
        if (exists && value) table.set(path, value);
      }
    };
    await pMap(elsewhere.slice(0, LOOKUPS_PER_TICK), lookUp, { concurrency: REQUESTS_AT_ONCE });
    this.changed ||= unseen.length > 0;
  }

  /** Makes the claimed run the active one, unless the ledger has changed since its inputs were chosen. */
  async begin({ path, owner }: Claim): Promise<void> {
    if (!(await this.write({ manifest: path, owner }))) throw new ConflictError('another tick wrote the ledger');
  }

  /** Only saves the next tick from finding the same out again, so a failed or refused write does no harm. */
  async close(run?: Manifest): Promise<void> {
    if (run?.status === 'succeeded') this.consume(run);
    if (run || this.changed) await this.write().catch(() => {});
  }

  private lastVersion(path: string): string | undefined {
    return this.passedOver.get(path) ?? this.consumed.get(path);
  }

  private set(table: Map<string, string>, path: string, value: string): void {
    this.changed ||= table.get(path) !== value;
    table.set(path, value);
  }

  private consume({ inputs }: Manifest): void {
    for (const { path, version } of inputs) {
      this.consumed.set(path, version);
      this.passedOver.delete(path);
    }
  }

  private async write(active?: StoredLedger['active']): Promise<boolean> {
    const [consumed, passedOver, attributes] = [this.consumed, this.passedOver, this.attributes].map(
      Object.fromEntries,
    );
    const ledger = { version: 1, active, consumed, passedOver, attributes };
    const tag = await swapDocument(this.session.storage, this.path, ledger, this.tag);
    this.tag = tag ?? this.tag;
    return tag !== undefined;
  }
}

const hashOf = ({ attributes = '' }: StoredObject) => digest(attributes, 12);

const pathOf = ({ undatedFolders }: JobLocations) => `${undatedFolders.runs}_ledger.json`;
