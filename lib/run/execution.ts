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
import { shardJob } from '../fan-out/coordinator';
import type { FanOutContext } from '../fan-out/rounds/context';
import { type NextRound, type Rounds, round, runTask, takeTurn } from '../fan-out/rounds/rounds';
import { type Capacity, chunkBySize } from '../fan-out/sizing';
import { resolveJob } from '../job/resolved-job';
import { ObjectGoneError } from '../storage/storage';
import { type Deployment, inFunction, type Outcome } from './deployment';
import { type Handover, readHandover, writeHandover } from './handover';
import { outcomeOf, recoveredOutcome } from './identify';
import { requireUnchanged } from './upload';

const PARTS_PER_MOVE = 500;
/** A copy on the server is far faster than a shard's reading. */
const SHARDS_PER_MOVE = 64;

const SUPERSEDED: Outcome = { kind: 'skipped', reason: 'another attempt has taken the run over' };

const holds = ({ name }: Execution, { lease }: Manifest) => lease?.execution?.name === name;

/** Runs one task, and gives its kind. It leaves a task of another release undone, for the coordinator to start again. */
export async function work({ storage }: Deployment, folder: string, number: number, task: number) {
  const handover = await readHandover(storage, folder);
  return handover && runTask({ job: handover.resolved.job, storage, folder }, number, task);
}

/** The coordinator's turn before the round with this number: gives that round, or ends the run. */
export function coordinate(
  deployment: Deployment,
  capacity: Capacity,
  execution: Execution,
  number: number,
  deadline: Date,
) {
  return inFunction(deployment, deadline, async (session): Promise<NextRound | Outcome> => {
    const { storage } = session;
    const { manifest: path, folder } = execution;
    const found = await readManifest(session, path);
    if (!found || !holds(execution, found.value)) return recoverAfter(session, execution);
    const claim = Claim.resume(session, path, found);
    await claim.keep();
    // The rounds of another release cannot be replayed, so they start again from the manifest's inputs and parameters.
    const given = { values: found.value.params, now: new Date(found.value.trigger.time) };
    const handover =
      (await readHandover(storage, folder)) ??
      (await writeHandover(claim, resolveJob(deployment.jobFile, deployment.root, given), capacity, number));
    const context = { job: handover.resolved.job, storage, folder };
    const turn = await takeTurn(context, wholeRun(claim, handover, context), number, handover.firstRound);
    return turn.done ? outcomeOf(path, turn.value) : turn;
  });
}

async function* wholeRun(claim: Claim, handover: Handover, context: FanOutContext): Rounds<Manifest> {
  const { resolved, sizes } = handover;
  const result = handover.decided ? undefined : yield* shardJob(context, claim.manifest.inputs, sizes);
  const resumed = claim.manifest.status === 'publishing';
  if (result && !resumed) {
    const staged = await stagedIn(context.storage, context.folder, result);
    const decided = await decide(claim, resolved, staged, () => requireUpload(claim.session, claim.manifest));
    if (decided.status !== 'publishing') return decided;
  }
  const chunks = chunkBySize(partMoves(claim.manifest), SHARDS_PER_MOVE * sizes.shardBytes, PARTS_PER_MOVE);
  if (chunks.length <= 1) return publish(claim, resumed);
  const tasks = chunks.map(({ items }) => items);
  yield* round('move', tasks);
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
    return recoverAfter(session, execution);
  });
}

/** Ends the run of an execution that no longer holds its lease. */
async function recoverAfter(session: Session, { manifest: path, attempt }: Execution): Promise<Outcome> {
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
