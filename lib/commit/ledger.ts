// What an incremental job has read. It lists objects, since a slow multipart upload would slip past a time watermark.
import pMap from 'p-map';
import * as z from 'zod';
import { type Listing, listInputs } from '../engine/read/list-inputs';
import { readsPath } from '../job/paths/input-paths';
import type { ResolvedJob } from '../job/resolved-job';
import { type PinnedObject, REQUESTS_AT_ONCE } from '../storage/storage';
import type { Claim } from './claim';
import { readDocument, swapDocument } from './documents';
import type { Manifest } from './manifest';
import { holderSchema, recoverHolder } from './recover';
import { ConflictError, type Session } from './session';

const ledgerSchema = z.object({
  version: z.literal(1),
  /** The one run that may read new objects. */
  active: holderSchema.optional(),
  /** Each object's version, by its path. */
  consumed: z.record(z.string(), z.string()),
});

/** Entries outside today's paths, such as yesterday's folder, that one tick looks up to see if they still exist. */
const LOOKUPS_PER_TICK = 100;

export class Ledger {
  private constructor(
    private readonly session: Session,
    private readonly resolved: ResolvedJob,
    private readonly consumed: Map<string, string>,
    private tag: string | undefined,
    private changed: boolean,
  ) {}

  /** First recovers the active run: a success has consumed its inputs, and anything else releases them. */
  static async open(session: Session, resolved: ResolvedJob): Promise<Ledger> {
    const found = await readDocument(session.storage, pathOf(resolved), ledgerSchema);
    const { active, consumed = {} } = found?.value ?? {};
    const ledger = new Ledger(session, resolved, new Map(Object.entries(consumed)), found?.tag, active !== undefined);
    const run = active && (await recoverHolder(session, active));
    if (run?.status === 'succeeded') ledger.consume(run);
    return ledger;
  }

  /** Lists what no run has consumed, and forgets what no longer exists. */
  async listNew(): Promise<Listing> {
    const unseen = new Set(this.consumed.keys());
    const isNew = ({ path, version }: PinnedObject) => {
      unseen.delete(path);
      return this.consumed.get(path) !== version;
    };
    const listing = await listInputs(this.session.storage, this.resolved, { isNew });
    await this.prune([...unseen]);
    return listing;
  }

  /** Makes the claimed run the active one, unless the ledger has changed since its inputs were chosen. */
  async begin({ path, owner }: Claim): Promise<void> {
    if (!(await this.write({ manifest: path, owner }))) throw new ConflictError('another tick wrote the ledger');
  }

  /** Only saves the next tick from recovering the run, so a failed or refused write does no harm. */
  async close(run?: Manifest): Promise<void> {
    if (run?.status === 'succeeded') this.consume(run);
    if (run || this.changed) await this.write().catch(() => {});
  }

  private consume({ inputs }: Manifest): void {
    for (const { path, version } of inputs) this.consumed.set(path, version);
  }

  private async prune(unseen: readonly string[]): Promise<void> {
    const readers = this.resolved.job.inputs.map((input) => readsPath(this.resolved, input));
    const elsewhere: string[] = [];
    for (const path of unseen) {
      if (readers.some((reads) => reads(path))) this.consumed.delete(path);
      else elsewhere.push(path);
    }
    const lookUp = async (path: string) => {
      const version = this.consumed.get(path) ?? '';
      // The job may no longer be allowed to look there.
      const exists = await this.session.storage.stat(path).catch(() => true);
      // What stays goes to the end, so the next tick looks up others.
      this.consumed.delete(path);
      if (exists) this.consumed.set(path, version);
    };
    await pMap(elsewhere.slice(0, LOOKUPS_PER_TICK), lookUp, { concurrency: REQUESTS_AT_ONCE });
    this.changed ||= unseen.length > 0;
  }

  private async write(active?: z.output<typeof holderSchema>): Promise<boolean> {
    const ledger = { version: 1, active, consumed: Object.fromEntries(this.consumed) };
    const tag = await swapDocument(this.session.storage, pathOf(this.resolved), ledger, this.tag);
    this.tag = tag ?? this.tag;
    return tag !== undefined;
  }
}

const pathOf = ({ undatedFolders }: ResolvedJob) => `${undatedFolders.runs}_ledger.json`;
