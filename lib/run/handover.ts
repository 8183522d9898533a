// From the function that claimed a run to the execution that will do it.
import { deserialize, serialize } from 'node:v8';
import type { Claim } from '../commit/claim';
import { attemptFolder } from '../commit/work-area';
import { readJson, writeJson } from '../fan-out/rounds/context';
import { type Sizes, shardBytesFor } from '../fan-out/sizing';
import type { ResolvedJob } from '../job/resolved-job';
import type { Storage } from '../storage/storage';
import type { FanOut, Outcome } from './deployment';

/** The job is pinned, so that a redeploy cannot give one run's shards two jobs. */
interface Handover {
  readonly resolved: ResolvedJob;
  readonly sizes: Sizes;
}

/** Gives the lease to an execution that is yet to be started. */
export async function handOver(
  claim: Claim,
  resolved: ResolvedJob,
  { capacity, executionMs }: FanOut,
): Promise<Outcome> {
  const { session, manifest, owner } = claim;
  const { run, attempt, inputs } = manifest;
  const folder = attemptFolder(session, manifest);
  const sizes = { shardBytes: shardBytesFor(resolved.job, inputs, capacity), functionBytes: capacity.functionBytes };
  await writeJson(
    session.storage,
    `${folder}/job`,
    serialize({ resolved, sizes } satisfies Handover).toString('base64'),
  );
  // A name stays taken for 90 days, and a run whose manifest was deleted counts its attempts from 1 again.
  const execution = { name: `${run}-${attempt}-${owner.slice(0, 8)}`, manifest: claim.path, folder, attempt };
  // If this function dies now, the execution is started only when its message comes back: hence twice the time.
  const until = new Date(Date.now() + 2 * executionMs);
  await claim.update({ lease: { owner, until: until.toISOString(), execution } });
  return { kind: 'fannedOut', execution, until };
}

export async function readHandover(storage: Storage, folder: string): Promise<Handover> {
  return deserialize(Buffer.from(await readJson<string>(storage, `${folder}/job`), 'base64'));
}
