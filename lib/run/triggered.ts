// Runs that a deployed job's uploads and schedule start. A trigger may be delivered any number of times, at any time.

import { failedBy, isFinal, skippedFor } from '../commit/failure';
import { Ledger } from '../commit/ledger';
import type { Manifest } from '../commit/manifest';
import { endAbandoned } from '../commit/recover';
import { endRun } from '../commit/release';
import { ConflictError, type Session } from '../commit/session';
import { listed, type RunStart } from '../commit/start';
import { asInput, asInputs, listInputs } from '../engine/read/list-inputs';
import { fansOut } from '../fan-out/splitting';
import { type ResolvedJob, resolveJob } from '../job/resolved-job';
import { ObjectGoneError } from '../storage/storage';
import { attempt, attemptBy, claimRun } from './attempt';
import { type Deployment, inFunction, type Outcome, type Trigger } from './deployment';
import { handOver } from './handover';
import { identify, outcomeOf, recoveredOutcome, type TriggeredRun } from './identify';
import { requireUnchanged } from './upload';

/** Times that one delivery starts afresh because an input changed under it. */
const MAX_RESTARTS = 2;

/** Handles one delivery of a trigger, ending before `deadline`. Throws on a fault that calls for another delivery. */
export async function runTriggered(deployment: Deployment, trigger: Trigger, deadline: Date): Promise<Outcome> {
  let restarts = 0;
  const outcome = await deliver(deployment, trigger, deadline, async (session, run) => {
    const { found, path } = run;
    if (found && !mayRunAgain(found.value)) return recoveredOutcome(path, found);
    try {
      return await execute(session, deployment, run);
    } catch (error) {
      throw error instanceof ObjectGoneError && restarts++ < MAX_RESTARTS ? new ConflictError(error.message) : error;
    }
  });
  // Every delivery starts it, since the one that handed the run over may have died before it could.
  if (outcome.kind === 'fannedOut') await deployment.fanOut?.start(outcome.execution, trigger);
  return outcome;
}

/** For a trigger whose deliveries are used up: finishes its run if that was publishing, and otherwise fails it. */
export async function reap(deployment: Deployment, trigger: Trigger, deadline: Date): Promise<Outcome> {
  const outcome = await deliver(deployment, trigger, deadline, async (session, { path, start, found }) => {
    if (found && found.value.status !== 'running') return recoveredOutcome(path, found);
    const stopped = found ? 'its function was stopped, perhaps for lack of memory' : 'it never began';
    const last = found?.value.error ?? stopped;
    const ending = failedBy(`every delivery was used up; redrive the message to try again. The last attempt: ${last}`);
    const manifest = found
      ? await endAbandoned(session, path, found, ending)
      : await endRun(await claimRun(session, path, start, undefined), ending);
    return outcomeOf(path, manifest);
  });
  // The execution may never have started, which shows only when its lease ends.
  return outcome.kind === 'fannedOut' ? { kind: 'busy', until: outcome.until } : outcome;
}

/** A run that the reaper failed is open to a redrive. */
const mayRunAgain = ({ status, failure }: Manifest) => status === 'running' || failure?.kind === 'fault';

function deliver(
  deployment: Deployment,
  trigger: Trigger,
  deadline: Date,
  handle: (session: Session, run: TriggeredRun) => Promise<Outcome>,
): Promise<Outcome> {
  return inFunction(deployment, deadline, async (session) => {
    const run = await identify(session, deployment, trigger);
    return 'kind' in run ? run : handle(session, run);
  });
}

async function execute(session: Session, { jobFile, root, fanOut }: Deployment, run: TriggeredRun): Promise<Outcome> {
  const { path, upload, found } = run;
  let start = found?.value.status === 'running' ? pinnedBy(found.value, run.start) : run.start;
  let resolved: ResolvedJob;
  let ledger: Ledger | undefined;
  let isLarge: boolean | undefined;
  try {
    const now = new Date(start.trigger.time);
    resolved = resolveJob(jobFile, root, { values: start.params, texts: run.injected, now });
    start = { ...start, params: resolved.params };
    if (!upload && resolved.job.triggers.incremental) ledger = await Ledger.open(session, resolved);
    start = { ...start, ...(ledger ? listed(await ledger.listNew()) : await chooseInputs(session, resolved, run)) };
    isLarge = fanOut && fansOut(resolved.job, start.inputs, fanOut.capacity, found?.value.outOfTime);
  } catch (error) {
    if (!isFinal(error)) throw error;
    return outcomeOf(path, await endRun(await claimRun(session, path, start, found), failedBy(error)));
  }

  if (ledger && start.inputs.length === 0) {
    const ending = skippedFor('another run read its inputs');
    if (found?.value.status === 'running') await endAbandoned(session, path, found, ending);
    await ledger.close();
    return { kind: 'nothingNew' };
  }
  const claim = await claimRun(session, path, start, found);
  const begin = ledger?.begin.bind(ledger);
  if (fanOut && isLarge) {
    const handed = await attemptBy(claim, { resolved, begin }, () => handOver(claim, resolved, fanOut));
    return 'status' in handed ? outcomeOf(path, handed) : handed;
  }
  const confirm = upload && (() => requireUnchanged(session.storage, upload));
  const manifest = await attempt(claim, { resolved, begin, confirm });
  await ledger?.close(manifest);
  return outcomeOf(path, manifest);
}

/** A retry keeps the first attempt's trigger and dates, even if the job has been redeployed since. */
function pinnedBy({ trigger, params }: Manifest, start: RunStart): RunStart {
  const kept = Object.entries(params).filter(([name]) => Object.hasOwn(start.params, name));
  return { ...start, trigger, params: { ...start.params, ...Object.fromEntries(kept) } };
}

/** A retry also keeps the first attempt's inputs, so long as the job still has inputs of those names. */
async function chooseInputs({ storage }: Session, resolved: ResolvedJob, { upload, found }: TriggeredRun) {
  const { inputs, triggers } = resolved.job;
  const pinned = found?.value.status === 'running' ? found.value : undefined;
  const names = new Set(inputs.map(({ name }) => name));
  if (pinned?.inputs.length && pinned.inputs.every(({ name }) => names.has(name))) {
    return { inputs: asInputs(resolved, pinned.inputs), warnings: pinned.warnings, warningCodes: pinned.warningCodes };
  }
  return listed(await listInputs(storage, resolved, { upload: upload && asInput(triggers.upload ?? '', upload) }));
}
