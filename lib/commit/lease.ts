// A lease only says when to stop waiting. It is the manifest's conditional write that keeps a former holder out.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Lease } from './manifest';
import type { Session } from './session';

/** For clocks that differ, and requests still on their way. */
const DEADLINE_MARGIN_MS = 30_000;
export const COMMAND_LEASE_MS = 60_000;

export function leaseFor({ deadline }: Session, owner: string = randomUUID()): Lease {
  if (deadline !== undefined) return { owner, until: new Date(deadline + DEADLINE_MARGIN_MS).toISOString() };
  const until = new Date(Date.now() + COMMAND_LEASE_MS).toISOString();
  return { owner, until, process: { host: hostname(), pid: process.pid } };
}

export function isLive(lease: Lease | undefined): lease is Lease {
  if (!lease || Date.parse(lease.until) <= Date.now()) return false;
  return lease.process?.host !== hostname() || exists(lease.process.pid);
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
