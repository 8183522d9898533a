// The coordinator of a fanned-out run, from its files to its staged parts.
import { failOnBadRow } from '../engine/bad-rows';
import { planRun, type RunPlan } from '../engine/read/inspect';
import type { InputFile, StreamResult, WrittenPart } from '../engine/request';
import { RunState } from '../engine/run-state';
import { firstFailure, writtenColumns } from '../engine/stream-job';
import { assembleParts } from './assemble/assemble-parts';
import { cutParts } from './cut/cut-parts';
import { type FanOutContext, readerIn } from './rounds/context';
import { type Rounds, round } from './rounds/rounds';
import { errorOf } from './rounds/stored-failure';
import { divide } from './shard/divide';
import { addCounts, combineShards, earlier, originOfFailure } from './shard/outcome';
import { runShards } from './shard/run-shards';
import type { Sizes } from './sizing';
import { type Surveyed, surveyedFiles } from './survey/inspect-task';
import { surveyFiles } from './survey/survey-files';
import { schemaFilesOf } from './survey/worker-plan';

/** Gives what `streamJob` would, and steps the same files. */
export async function* shardJob(
  context: FanOutContext,
  files: readonly InputFile[],
  sizes: Sizes,
): Rounds<StreamResult> {
  const { job } = context;
  const surveys = yield* surveyFiles(job, files, sizes.shardBytes);

  const state = new RunState(job, files, failOnBadRow);
  let plan: RunPlan | undefined;
  let parts: WrittenPart[] = [];
  let failure: Error | undefined;
  try {
    plan = await planRun(
      { job, files, read: readerIn(context), inspected: surveyedFiles(surveys) },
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
  const planned = { schemaFiles: schemaFilesOf(plan.files) };
  const verified = yield* runShards(plan, planned, divide(job, files, sizes.shardBytes), sizes);
  const { reached, ...read } = combineShards(verified, plan.files);
  addCounts(reached, state.rows, state.inputRows, state.warnings);

  const staged = reached.flatMap(({ report, shift }) => (report.staged ? [{ ...report.staged, shift }] : []));
  const cuts = yield* cutParts(job, planned, staged, !read.failure);
  const failure = cuts.failure ? earlier(cuts.failure, read.failure) : read.failure;

  const sources = reached.flatMap(({ report, shift }) => (report.rejects ? [{ rejects: report.rejects, shift }] : []));
  const until = failure && (read.early || failure === cuts.failure) ? originOfFailure(failure) : undefined;
  const [rejects] = yield* round('rejects', sources.length > 0 ? [{ sources, until }] : []);
  state.rows.rejected = rejects?.count ?? 0;
  const first = rejects?.failure ?? failure;
  if (first) throw errorOf(first);
  return yield* assembleParts(job, planned, staged, cuts.parts, sizes);
}
