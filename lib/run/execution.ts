// What an execution does with the run whose lease it holds. Any step may be run twice, or after the lease is lost.

import { Claim, readManifest } from '../commit/claim';
import { decide } from '../commit/decide';
import { swapDocument } from '../commit/documents';
import { failedBy, skippedFor } from '../commit/failure';
import type { Execution, Manifest } from '../commit/manifest';
import { partMoves, publish } from '../commit/publish';
import { endAbandoned, recoverRun } from '../commit/recover';
import type { Session } from '../commit/session';
import { stagedIn } from '../commit/work-area';
import { chunkBySize } from '../fan-out/chunk-by-size';
import { shardJob } from '../fan-out/coordinator';
import type { FanOutContext } from '../fan-out/rounds/context';
import { type NextRound, type Rounds, round, runTask, takeTurn } from '../fan-out/rounds/rounds';
import type { Sizes } from '../fan-out/sizing';
import type { TaskKind } from '../fan-out/tasks';
import type { ResolvedJob } from '../job/resolved-job';
import { ObjectGoneError } from '../storage/storage';
import type { Deployment, Outcome } from './deployment';
import { readHandover } from './handover';
import { outcomeOf, recoveredOutcome } from './identify';
import { inFunction } from './invocation';
import { requireUnchanged } from './upload';

const PARTS_PER_MOVE = 500;
/** A copy on the server is far faster than a shard's reading. */
const SHARDS_PER_MOVE = 64;

const SUPERSEDED: Outcome = { kind: 'skipped', reason: 'another attempt has taken the run over' };

const holds = ({ name }: Execution, { lease }: Manifest) => lease?.execution?.name === name;

export async function work({ storage }: Deployment, folder: string, number: number, task: number): Promise<TaskKind> {
  const { resolved } = await readHandover(storage, folder);
  return runTask({ job: resolved.job, storage, folder }, number, task);
}

/** The coordinator's turn before the round with this number: gives that round, or ends the run. */
export function coordinate(deployment: Deployment, execution: Execution, number: number, deadline: Date) {
  return inFunction(deployment, deadline, async (session): Promise<NextRound | Outcome> => {
    const { storage } = session;
    const { manifest: path, folder } = execution;
    const found = await readManifest(session, path);
    if (!found || !holds(execution, found.value)) return afterwards(session, execution);
    const claim = Claim.resume(session, path, found);
    await claim.keep();
    const { resolved, sizes } = await readHandover(storage, folder);
    const context = { job: resolved.job, storage, folder };
    const turn = await takeTurn(context, wholeRun(claim, resolved, context, sizes), number);
    return turn.done ? outcomeOf(path, turn.value) : turn;
  });
}

async function* wholeRun(claim: Claim, resolved: ResolvedJob, context: FanOutContext, sizes: Sizes): Rounds<Manifest> {
  const result = yield* shardJob(context, claim.manifest.inputs, sizes);
  const resumed = claim.manifest.status === 'publishing';
  if (!resumed) {
    const staged = await stagedIn(context.storage, context.folder, result);
    const decided = await decide(claim, resolved, staged, () => requireUpload(claim.session, claim.manifest));
    if (decided.status !== 'publishing') return decided;
  }
  const lots = chunkBySize(partMoves(claim.manifest), SHARDS_PER_MOVE * sizes.shardBytes, PARTS_PER_MOVE);
  if (lots.length <= 1) return publish(claim, resumed);
  yield* round(
    'move',
    lots.map(({ items }) => items),
  );
  return publish(claim, true, []);
}

async function requireUpload({ storage }: Session, { trigger, inputs }: Manifest): Promise<void> {
  const upload = inputs.find(({ path }) => path === trigger.path);
  if (upload) await requireUnchanged(storage, upload);
}

/** For an execution that has stopped, or is about to: fails its run or, if that was decided, finishes it. */
export function abandon(deployment: Deployment, execution: Execution, how: string, deadline: Date): Promise<Outcome> {
  return inFunction(deployment, deadline, async (session) => {
    const found = await readManifest(session, execution.manifest);
    if (found && holds(execution, found.value)) {
      const error = `its execution, ${execution.name}, ${how}; the execution's history and the logs have the cause`;
      await swapDocument(session.storage, execution.manifest, { ...found.value, error, lease: undefined }, found.tag);
    }
    return afterwards(session, execution);
  });
}

/** Ends what the execution left when its lease went. */
async function afterwards(session: Session, { manifest: path, attempt }: Execution): Promise<Outcome> {
  const latest = (await readManifest(session, path))?.value;
  if (latest?.status === 'running' && latest.attempt !== attempt) return SUPERSEDED;
  const found = await recoverRun(session, path);
  if (!found) return SUPERSEDED;
  if (found.value.status !== 'running') return recoveredOutcome(path, found);
  const ending = await requireUpload(session, found.value).then(
    () => failedBy(found.value.error ?? 'its execution lost the lease'),
    (error) => {
      if (error instanceof ObjectGoneError) return skippedFor(error.message);
      throw error;
    },
  );
  return outcomeOf(path, await endAbandoned(session, path, found, ending));
}
