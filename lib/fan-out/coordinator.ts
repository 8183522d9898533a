// The coordinator of a fanned-out run, from its files to its staged parts.
import { failOnBadRow } from '../engine/bad-rows';
import type { StreamResult, WrittenPart } from '../engine/request';
import { RunState } from '../engine/run-state';
import { firstFailure, resultOf } from '../engine/stream-job';
import type { InputFile } from '../plan/input-file';
import { type Plan, planJob } from '../plan/plan';
import { assembleParts } from './assemble/assemble-parts';
import { cutParts } from './cut/cut-parts';
import type { FanOutContext } from './rounds/context';
import { type Rounds, round } from './rounds/rounds';
import { errorOf } from './rounds/stored-failure';
import { divide } from './shard/divide';
import { addCounts, combineShards, earlier, originOfFailure } from './shard/outcome';
import { runShards } from './shard/run-shards';
import type { Sizes } from './sizing';
import { type Surveyed, surveyedFiles } from './survey/inspect-task';
import { surveyFiles } from './survey/survey-files';
import { onlyOutput, schemaFilesOf } from './survey/worker-plan';

/** Gives what `streamJob` would, and stages the same files. */
export async function* shardJob(context: FanOutContext, files: InputFile[], sizes: Sizes): Rounds<StreamResult> {
  const { job } = context;
  const surveys = yield* surveyFiles(job, files, sizes.shardBytes);

  const state = new RunState(job, files, failOnBadRow);
  const surveyed = () => surveyedFiles(surveys);
  let plan: Plan | undefined;
  try {
    plan = await planJob(job, surveyed(), state.heap, state.warnings);
    return resultOf(state, plan, yield* stageParts(state, plan, [...surveyed()], sizes));
  } catch (error) {
    return resultOf(state, plan, firstFailure(error, state));
  }
}

/** Throws the failure that one process would have met first. */
async function* stageParts(state: RunState, plan: Plan, files: Surveyed[], sizes: Sizes): Rounds<WrittenPart[]> {
  const { job } = state;
  const output = onlyOutput(plan);
  const planned = { schemaFiles: schemaFilesOf(plan.files) };
  const verified = yield* runShards(plan, planned, divide(job, files, sizes.shardBytes), sizes);
  const { reached, ...read } = combineShards(verified, plan.files);
  addCounts(reached, state);

  const staged = reached.flatMap(({ report, shift }) => (report.staged ? [{ ...report.staged, shift }] : []));
  const cuts = yield* cutParts(output, planned, staged, !read.failure);
  const failure = cuts.failure ? earlier(cuts.failure, read.failure) : read.failure;

  const sources = reached.flatMap(({ report, shift }) => (report.rejects ? [{ rejects: report.rejects, shift }] : []));
  const until = failure && (read.early || failure === cuts.failure) ? originOfFailure(failure) : undefined;
  const [rejects] = yield* round('rejects', sources.length > 0 ? [{ sources, until }] : []);
  state.rows.rejected = rejects?.count ?? 0;
  const first = rejects?.failure ?? failure;
  if (first) throw errorOf(first);
  return yield* assembleParts(output, planned, staged, cuts.parts, sizes);
}
