import { readDocument, type Stored, swapDocument } from './documents';
import { COMMAND_LEASE_MS, leaseFor } from './lease';
import { type Lease, type Manifest, manifestSchema } from './manifest';
import { ConflictError, type Session } from './session';

export const readManifest = ({ storage }: Pick<Session, 'storage'>, path: string) =>
  readDocument(storage, path, manifestSchema);

/** An attempt's right to write a run's manifest. Each write throws `Outdated` once another has taken the run over. */
export class Claim {
  private writes: Promise<unknown> = Promise.resolve();
  private heartbeat?: NodeJS.Timeout;

  private constructor(
    readonly session: Session,
    readonly path: string,
    readonly owner: string,
    private stored: Stored<Manifest>,
  ) {}

  /** Writes `manifest` under a new lease, in place of the one that has `tag`. */
  static async take(session: Session, path: string, manifest: Manifest, tag: string | undefined): Promise<Claim> {
    const lease = leaseFor(session);
    const stored = await swap(session, path, { ...manifest, lease }, tag);
    const claim = new Claim(session, path, lease.owner, stored);
    // A renewal that fails is made up for by the next, or shows when the run is decided.
    if (lease.process) claim.heartbeat = setInterval(() => claim.keep().catch(() => {}), COMMAND_LEASE_MS / 8).unref();
    return claim;
  }

  /** For another invocation of the execution that holds the lease. */
  static resume(session: Session, path: string, stored: Stored<Manifest>): Claim {
    return new Claim(session, path, stored.value.lease?.owner ?? '', stored);
  }

  get manifest(): Manifest {
    return this.stored.value;
  }

  update(changes: Partial<Manifest>): Promise<void> {
    return this.inTurn(() => this.write(changes));
  }

  /** The last write, which gives up the lease. */
  async end(changes: Partial<Manifest>): Promise<Stored<Manifest>> {
    clearInterval(this.heartbeat);
    await this.update({ ...changes, lease: undefined });
    return this.stored;
  }

  /** Call before anything that others can see: a process that was suspended may have lost the run meanwhile. */
  keep(): Promise<void> {
    return this.inTurn(async () => {
      const { lease } = this.manifest;
      if (!lease || msLeft(lease) > (lease.process ? COMMAND_LEASE_MS / 2 : 0)) return;
      if (!lease.process) throw new ConflictError('the lease has ended');
      await this.write({ lease: leaseFor(this.session, this.owner) });
    });
  }

  /**
   * Gives up the lease after a fault, when the last write may or may not have landed, and tells what the manifest
   * now says. No write of this attempt can land after that. `changes` apply only if the run is still undecided.
   */
  release(changes: Partial<Manifest>): Promise<Manifest | undefined> {
    clearInterval(this.heartbeat);
    return this.inTurn(async () => {
      for (;;) {
        const found = await readManifest(this.session, this.path);
        if (found?.value.lease?.owner !== this.owner) return found?.value;
        const released = { ...found.value, ...(found.value.status === 'running' && changes), lease: undefined };
        if (await swapDocument(this.session.storage, this.path, released, found.tag)) return released;
      }
    });
  }

  private async write(changes: Partial<Manifest>): Promise<void> {
    this.stored = await swap(this.session, this.path, { ...this.manifest, ...changes }, this.stored.tag);
  }

  private inTurn<T>(write: () => Promise<T>): Promise<T> {
    const done = this.writes.then(write);
    this.writes = done.catch(() => {});
    return done;
  }
}

const msLeft = (lease: Lease) => Date.parse(lease.until) - Date.now();

async function swap({ storage }: Session, path: string, value: Manifest, tag: string | undefined) {
  const written = await swapDocument(storage, path, value, tag);
  if (written === undefined) throw new ConflictError(`another attempt wrote ${path}`);
  return { value, tag: written };
}
