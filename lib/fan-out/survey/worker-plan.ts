// A worker plans the run again, from as few of its files as give the same plan.

import pMap from 'p-map';
import { Warnings } from '../../columns/warnings';
import { Heap } from '../../kernels/heap';
import type { OutputPlan } from '../../plan/output';
import { type Plan, type PlannedFile, planJob } from '../../plan/plan';
import { REQUESTS_AT_ONCE } from '../../storage/storage';
import { type FanOutContext, readJson } from '../rounds/context';
import { FILES_PER_INSPECTION, type Survey, type Surveyed, surveyedFiles, surveyPath } from './inspect-task';
import { inspectedTables } from './tables-task';

export interface PlannedTask {
  /** The positions of the first file of each kind, which decide the run's columns. */
  readonly schemaFiles: readonly number[];
}

export function schemaFilesOf(files: readonly PlannedFile[]): number[] {
  const seen = new Set<unknown>();
  return files.flatMap(({ plan }, index) => (plan && seen.size < seen.add(plan).size ? [index] : []));
}

/** The files at these positions in the run's list, as they were inspected. */
export async function loadFiles({ storage, folder }: FanOutContext, positions: readonly number[]): Promise<Surveyed[]> {
  const taskOf = (position: number) => Math.floor(position / FILES_PER_INSPECTION);
  const load = async (task: number) =>
    [task, [...surveyedFiles([await readJson<Survey>(storage, surveyPath(folder, task))])]] as const;
  const byTask = new Map(await pMap(new Set(positions.map(taskOf)), load, { concurrency: REQUESTS_AT_ONCE }));
  return positions.map((position) => byTask.get(taskOf(position))?.[position % FILES_PER_INSPECTION] as Surveyed);
}

/** The run's plan, whose files are only those at `positions`. */
export async function planFor(context: FanOutContext, { schemaFiles }: PlannedTask, heap: Heap, positions: number[]) {
  const inspected = await loadFiles(context, [...schemaFiles, ...positions]);
  const plan = await planJob(context.job, inspected, heap, new Warnings(), await inspectedTables(context));
  return { ...plan, files: plan.files.slice(schemaFiles.length) };
}

/** A fan-out stages the rows of one output. */
export const onlyOutput = ({ outputs }: Plan) => outputs[0] as OutputPlan;

export const outputFor = async (context: FanOutContext, task: PlannedTask, heap = new Heap()): Promise<OutputPlan> =>
  onlyOutput(await planFor(context, task, heap, []));
