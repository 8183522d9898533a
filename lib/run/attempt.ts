// One try at a run: claim, stage, decide, publish, and let go if anything goes wrong.
import { Claim } from './claim';
import { decide } from './decide';
import { destinationsOf } from './destinations';
import type { Stored } from './documents';
import { failedBy, isFinal } from './failure';
import { type Manifest, type RunStart, startManifest } from './manifest';
import { located, type PlacedJob } from './placed-job';
import { conclude, publish } from './publish';
import { releasingOnFault } from './release';
import type { Session } from './session';
import { stage } from './stage';
import type { Progress } from './stream/request';

export interface Attempt {
  readonly placed: PlacedJob;
  /** Runs once the claim is held, before any row is read. */
  readonly begin?: (claim: Claim) => Promise<void>;
  /** Runs just before the decision, and may throw to prevent it. */
  readonly confirm?: () => Promise<void>;
  readonly onProgress?: (progress: Progress) => void;
}

/** Claims the run anew, in place of the manifest that was `found`. */
export const claimRun = (session: Session, path: string, start: RunStart, found: Stored<Manifest> | undefined) =>
  Claim.take(session, path, startManifest(start, found?.value), found?.tag);

/** Gives the manifest of the ended run. On a fault it releases the run, and throws. */
export function attempt(claim: Claim, options: Attempt): Promise<Manifest> {
  const { placed, confirm, onProgress } = options;
  return attemptBy(claim, options, async () => {
    const decided = await decide(claim, placed, await stage(claim, placed.job, onProgress), confirm);
    return decided.status === 'publishing' ? publish(claim, false) : decided;
  });
}

/** Lets `work` do the run, unless that must fail before a row is read. */
export function attemptBy<T>(claim: Claim, { placed, begin }: Attempt, work: () => Promise<T>): Promise<T | Manifest> {
  return releasingOnFault(claim, async () => {
    try {
      destinationsOf(placed, claim.manifest);
    } catch (error) {
      if (!isFinal(error)) throw error;
      return conclude(claim, failedBy(located(placed, error)));
    }
    await begin?.(claim);
    return work();
  });
}
