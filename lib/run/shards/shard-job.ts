// The coordinator of a fanned-out run, from its files to its staged parts.
import { failOnBadRow } from '../stream/bad-rows';
import { planRun, type RunPlan } from '../stream/inspect';
import type { InputFile, StreamResult, WrittenPart } from '../stream/request';
import { RunState } from '../stream/run-state';
import { firstFailure, writtenColumns } from '../stream/stream-job';
import { assembleParts } from './assembling';
import { cutParts } from './cutting';
import { divide } from './dividing';
import { type Surveyed, surveyedFiles } from './inspect-task';
import { surveyFiles } from './inspecting';
import { addCounts, earlier, outcomeOf, placeOf } from './outcome';
import { type Rounds, round } from './rounds';
import { runShards } from './sharding';
import type { Sizes } from './sizing';
import { errorOf } from './stored-failure';
import { exemplarsOf } from './worker-plan';
import { readerIn, type Workplace } from './workplace';

/** Gives what `streamJob` would, and stages the same files. */
export async function* shardJob(place: Workplace, files: readonly InputFile[], sizes: Sizes): Rounds<StreamResult> {
  const { job } = place;
  const surveys = yield* surveyFiles(job, files, sizes.shardBytes);

  const state = new RunState(job, files, failOnBadRow);
  let plan: RunPlan | undefined;
  let parts: WrittenPart[] = [];
  let failure: Error | undefined;
  try {
    plan = await planRun(
      { job, files, read: readerIn(place), inspected: surveyedFiles(surveys) },
      state.heap,
      state.warnings,
    );
    parts = yield* stageParts(state, plan, [...surveyedFiles(surveys)], sizes);
  } catch (error) {
    failure = firstFailure(error, state);
  }
  return {
    inputRows: state.inputRows,
    columns: writtenColumns(plan),
    parts,
    rows: { ...state.rows, written: parts.reduce((sum, part) => sum + part.rows, 0) },
    warnings: state.warnings.list(),
    failure,
  };
}

/** Throws the failure that one process would have met first. */
async function* stageParts(
  state: RunState,
  plan: RunPlan,
  files: readonly Surveyed[],
  sizes: Sizes,
): Rounds<WrittenPart[]> {
  const { job } = state;
  const planned = { exemplars: exemplarsOf(plan.files) };
  const verified = yield* runShards(plan, planned, divide(job, files, sizes.shardBytes), sizes);
  const { reached, ...read } = outcomeOf(verified, plan.files);
  addCounts(reached, state.rows, state.inputRows, state.warnings);

  const staged = reached.flatMap(({ report, shift }) => (report.staged ? [{ ...report.staged, shift }] : []));
  const cuts = yield* cutParts(job, planned, staged, !read.failure);
  const failure = cuts.failure ? earlier(cuts.failure, read.failure) : read.failure;

  const sources = reached.flatMap(({ report, shift }) => (report.rejects ? [{ rejects: report.rejects, shift }] : []));
  const until = failure && (read.early || failure === cuts.failure) ? placeOf(failure) : undefined;
  const [rejects] = yield* round('rejects', sources.length > 0 ? [{ sources, until }] : []);
  state.rows.rejected = rejects?.count ?? 0;
  const first = rejects?.failure ?? failure;
  if (first) throw errorOf(first);
  return yield* assembleParts(job, planned, staged, cuts.parts, sizes);
}
