import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { readDocument, type Stored, swapDocument } from './documents';
import { type Lease, type Manifest, manifestSchema } from './manifest';
import { ConflictError, type Session } from './session';

/** For clocks that differ, and requests still on their way. */
const DEADLINE_MARGIN_MS = 30_000;
const COMMAND_LEASE_MS = 60_000;

export const readManifest = ({ storage }: Pick<Session, 'storage'>, path: string) =>
  readDocument(storage, path, manifestSchema);

/** An attempt's right to write a run's manifest. Each write throws `ConflictError` once another has taken the run over. */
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
    // A failed renewal is harmless: the next one retries, and the decision checks the lease again.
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
    return this.enqueue(() => this.write(changes));
  }

  /** The last write, which gives up the lease. */
  async end(changes: Partial<Manifest>): Promise<Stored<Manifest>> {
    clearInterval(this.heartbeat);
    await this.update({ ...changes, lease: undefined });
    return this.stored;
  }

  /** Renews or checks the lease. Call it before any visible change: a suspended process may have lost the run. */
  keep(): Promise<void> {
    return this.enqueue(async () => {
      const { lease } = this.manifest;
      if (!lease || msLeft(lease) > (lease.process ? COMMAND_LEASE_MS / 2 : 0)) return;
      if (!lease.process) throw new ConflictError('the lease has ended');
      await this.write({ lease: leaseFor(this.session, this.owner) });
    });
  }

  /**
   * Gives up the lease after a fault, and returns the stored manifest. It reads that afresh, since the last write may
   * have landed unseen. `changes` apply only if the run is still undecided.
   */
  release(changes: Partial<Manifest>): Promise<Manifest | undefined> {
    clearInterval(this.heartbeat);
    return this.enqueue(async () => {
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

  private enqueue<T>(write: () => Promise<T>): Promise<T> {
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

/** A lease only tells others when to stop waiting. Conditional writes are what keep a former holder out. */
function leaseFor({ deadline }: Session, owner: string = randomUUID()): Lease {
  if (deadline !== undefined) return { owner, until: new Date(deadline + DEADLINE_MARGIN_MS).toISOString() };
  const until = new Date(Date.now() + COMMAND_LEASE_MS).toISOString();
  return { owner, until, process: { host: hostname(), pid: process.pid } };
}

export function isLive(lease: Lease | undefined): lease is Lease {
  if (!lease || Date.parse(lease.until) <= Date.now()) return false;
  return lease.process?.host !== hostname() || processExists(lease.process.pid);
}

function processExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
