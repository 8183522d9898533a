// Runs that a deployed job's uploads and schedule start. A trigger may be delivered any number of times, at any time.

import pMap from 'p-map';
import { type Claim, isLive } from '../commit/claim';
import { failedBy, isFinal, skippedFor } from '../commit/failure';
import { activeRun, Ledger } from '../commit/ledger';
import { endAbandoned, type RecoveredRun, recoverRun } from '../commit/recover';
import { endRun, releasingOnFault } from '../commit/release';
import { BusyError, ConflictError, type Session } from '../commit/session';
import { listed } from '../commit/start';
import { asInput, asInputs, listInputs } from '../engine/read/list-inputs';
import { fansOut } from '../fan-out/splitting';
import { type ResolvedJob, resolveJob } from '../job/resolved-job';
import { ObjectGoneError, type PinnedObject, REQUESTS_AT_ONCE } from '../storage/storage';
import { attempt, attemptBy, claimRun } from './attempt';
import { type Deployment, inFunction, type Outcome, type Trigger } from './deployment';
import { handOver } from './handover';
import { endStopped } from './stopped-execution';
import { begunRuns, tickOf, tickRuns } from './tick';
import {
  isUnderWay,
  locationsOn,
  mayRunAgain,
  outcomeOf,
  pinnedBy,
  recoveredOutcome,
  type TriggeredRun,
} from './triggered-run';
import { versionKey } from './unread-files';
import { uploadRuns } from './upload';
import { reserveUpload, uploadRunOf } from './upload-history';

/** Times that one delivery starts afresh because an input changed under it. */
const MAX_RESTARTS = 2;

/** With its manifest from earlier deliveries, after recovery. */
type Delivered = TriggeredRun & { readonly found?: RecoveredRun };

type Runs = AsyncIterable<TriggeredRun | Outcome>;

/** Handles one delivery of a trigger, ending before `deadline`. Throws on a fault that calls for another delivery. */
export function runTriggered(deployment: Deployment, trigger: Trigger, deadline: Date): Promise<Outcome> {
  let restarts = 0;
  return inFunction(deployment, deadline, async (session) => {
    const runs =
      trigger.kind === 'upload' ? uploadRuns(session, deployment, trigger) : tickRuns(session, deployment, trigger);
    try {
      return await deliver(deployment, runs, async (run) => {
        const outcome = await afterRecovery(session, deployment, run, (delivered) =>
          delivered.found && !mayRunAgain(delivered.found.value)
            ? recoveredOutcome(run.path, delivered.found)
            : execute(session, deployment, delivered),
        );
        // Every delivery starts it, since the one that handed the run over may have died before it could.
        if (outcome.kind === 'fannedOut') await deployment.fanOut?.start(outcome.execution, trigger);
        return outcome;
      });
    } catch (error) {
      await endIfStopped(session, deployment, error);
      throw error instanceof ObjectGoneError && restarts++ < MAX_RESTARTS ? new ConflictError(error.message) : error;
    }
  });
}

/** For a trigger whose deliveries are used up: finishes its run if that was publishing, and otherwise fails it. */
export function reap(deployment: Deployment, trigger: Trigger, deadline: Date): Promise<Outcome> {
  return inFunction(deployment, deadline, (session) => {
    const end = async ({ path, start, found, refusal }: Delivered): Promise<Outcome> => {
      if (found && found.value.status !== 'running') return recoveredOutcome(path, found);
      if (!found && (await isBehindAnotherTick(session, deployment, trigger))) return { kind: 'leftToNextTick' };
      const stopped = found ? 'its function was stopped, perhaps for lack of memory' : 'it never began';
      const last = found?.value.error ?? stopped;
      const usedUp = `every delivery was used up; redrive the message to try again. The last attempt: ${last}`;
      const ending = failedBy(refusal ?? usedUp);
      const manifest = found
        ? await endAbandoned(session, path, found, ending)
        : await endRun(await claimRun(session, path, start, undefined), ending);
      return outcomeOf(path, manifest);
    };
    const runs =
      trigger.kind === 'upload' ? uploadRuns(session, deployment, trigger) : begunRuns(session, deployment, trigger);
    return deliver(deployment, runs, async (run) => {
      const outcome = await afterRecovery(session, deployment, run, end);
      // The execution may never have started, which shows only when its lease ends.
      return outcome.kind === 'fannedOut' ? { kind: 'busy', until: outcome.until } : outcome;
    });
  });
}

async function isBehindAnotherTick(session: Session, deployment: Deployment, trigger: Trigger): Promise<boolean> {
  if (trigger.kind !== 'schedule') return false;
  const active = (await activeRun(session, tickOf(deployment, trigger).locations))?.manifest;
  return isLive(active?.lease) && active.trigger.time !== trigger.time.toISOString();
}

/** Gives the last run's outcome, and reports each other one before anything more can go wrong. */
async function deliver(deployment: Deployment, runs: Runs, handle: (run: TriggeredRun) => Promise<Outcome>) {
  let last: Outcome | undefined;
  const report = () => {
    if (last) deployment.report?.(last);
    last = undefined;
  };
  try {
    for await (const run of runs) {
      report();
      last = 'kind' in run ? run : await handle(run);
      if (last.kind === 'busy') break;
    }
  } catch (error) {
    report();
    throw error;
  }
  return last as Outcome;
}

/** Takes the run as far as its manifest allows, and leaves the rest to `handle`, unless an execution has it. */
async function afterRecovery(
  session: Session,
  deployment: Deployment,
  run: TriggeredRun,
  handle: (run: Delivered) => Outcome | Promise<Outcome>,
): Promise<Outcome> {
  let found: RecoveredRun | undefined;
  try {
    found = await recoverRun(session, run.path);
  } catch (error) {
    if (!(error instanceof BusyError && error.execution)) throw error;
    await endIfStopped(session, deployment, error);
    return { kind: 'fannedOut', execution: error.execution, until: error.until };
  }
  return handle({ ...run, found });
}

/** The event of a stopped execution can be lost, and its lease is hours long. Throws `ConflictError` if it ends a run. */
async function endIfStopped(session: Session, { fanOut, report }: Deployment, error: unknown): Promise<void> {
  if (!(error instanceof BusyError && error.execution)) return;
  const status = await fanOut?.stoppedAs(error.execution);
  if (!status) return;
  const outcome = await endStopped(session, error.execution, `ended as ${status}`);
  report?.(outcome);
  throw new ConflictError('the execution has stopped');
}

async function execute(session: Session, deployment: Deployment, run: Delivered): Promise<Outcome> {
  const { jobFile, root, fanOut } = deployment;
  const { path, upload, found } = run;
  let start = found?.value.status === 'running' ? pinnedBy(found.value, run.start) : run.start;
  const dates = start.params as Record<string, string>;
  /** Goes on with the claimed run, unless another has published its upload. */
  const claimAnd = async (proceed: (claim: Claim) => Promise<Outcome>): Promise<Outcome> => {
    const claim = await claimRun(session, path, start, found);
    const repeats =
      upload && (await releasingOnFault(claim, () => reserveUpload(claim, locationsOn(deployment, dates), upload)));
    return repeats ? outcomeOf(path, await endRun(claim, skippedFor(repeats))) : proceed(claim);
  };

  let resolved: ResolvedJob;
  let ledger: Ledger | undefined;
  let isLarge: boolean | undefined;
  try {
    if (run.refusal) throw run.refusal;
    resolved = resolveJob(jobFile, root, { values: dates, texts: run.injected, now: new Date(start.trigger.time) });
    start = { ...start, params: resolved.params };
    if (!upload && resolved.job.triggers.incremental) ledger = await Ledger.open(session, resolved);
    start = { ...start, ...(await chooseInputs(session, resolved, run, ledger)) };
    isLarge = fanOut && fansOut(resolved.job, start.inputs, fanOut.capacity, found?.value.outOfTime);
  } catch (error) {
    if (!isFinal(error)) throw error;
    return claimAnd(async (claim) => outcomeOf(path, await endRun(claim, failedBy(error))));
  }

  if (ledger && start.inputs.length === 0) {
    const ending = skippedFor('another run read its inputs');
    if (found?.value.status === 'running') await endAbandoned(session, path, found, ending);
    await ledger.close();
    return { kind: 'nothingNew' };
  }
  const begin = async (claim: Claim) => {
    await ledger?.begin(claim);
    if (ledger && resolved.job.triggers.upload) await requireNoUploadRun(claim, resolved);
  };
  return claimAnd(async (claim) => {
    if (fanOut && isLarge) {
      const handed = await attemptBy(claim, { resolved, begin }, () => handOver(claim, resolved, fanOut));
      return 'status' in handed ? outcomeOf(path, handed) : handed;
    }
    const manifest = await attempt(claim, { resolved, begin });
    await ledger?.close(manifest);
    return outcomeOf(path, manifest);
  });
}

/** An upload's run may have begun since the tick chose its files. Any that begins from now on sees the ledger. */
async function requireNoUploadRun({ session, manifest }: Claim, resolved: ResolvedJob): Promise<void> {
  const check = async (input: PinnedObject) => {
    const run = await uploadRunOf(session, resolved, input);
    if (typeof run === 'object' && (isUnderWay(run) || run.inputs.map(versionKey).includes(versionKey(input))))
      throw new ConflictError(`an upload's run has taken ${input.path}`);
  };
  await pMap(manifest.inputs, check, { concurrency: REQUESTS_AT_ONCE });
}

/** A retry keeps the first attempt's inputs, so long as the job still has inputs of those names and no ledger. */
async function chooseInputs({ storage }: Session, resolved: ResolvedJob, run: Delivered, ledger: Ledger | undefined) {
  const { upload, found, newFiles } = run;
  if (ledger) {
    const isNew = (file: PinnedObject) => newFiles?.has(file.path) === true && !ledger.has(file);
    return listed(await listInputs(storage, resolved, { isNew }));
  }
  const { inputs, triggers } = resolved.job;
  const pinned = found?.value.status === 'running' ? found.value : undefined;
  const names = new Set(inputs.map(({ name }) => name));
  if (pinned?.inputs.length && pinned.inputs.every(({ name }) => names.has(name))) {
    return { inputs: asInputs(resolved, pinned.inputs), warnings: pinned.warnings, warningCodes: pinned.warningCodes };
  }
  return listed(await listInputs(storage, resolved, { upload: upload && asInput(triggers.upload ?? '', upload) }));
}
