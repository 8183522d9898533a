import { JobError, type Problem } from '../../columns/errors';
import type { OutputPlan } from '../../job/plan/output';
import type { Stage } from '../../job/plan/steps';
import type { Job } from '../../job/schema';
import type { Heap } from '../../kernels/heap';
import { type InputsPlan, planJobOutput, planJobSteps } from '../stream/inspect';
import type { ColumnsAt } from './report';

/** A run's plan, up to the first step that has a problem. */
export interface PartialPlan extends InputsPlan {
  readonly stages: readonly Stage[];
  readonly output?: OutputPlan;
  readonly problems: readonly Problem[];
}

export async function planAsFarAsPossible(job: Job, inputs: InputsPlan, heap: Heap): Promise<PartialPlan> {
  let stages: Stage[] | undefined;
  try {
    stages = planJobSteps(job, inputs);
    return { ...inputs, stages, output: await planJobOutput(job, inputs, stages, heap), problems: [] };
  } catch (error) {
    if (!(error instanceof JobError)) throw error;
    const { problems } = error;
    stages ??= planJobSteps({ ...job, steps: job.steps.slice(0, Number(problems[0]?.path[1])) }, inputs);
    return { ...inputs, stages, problems };
  }
}

export function columnsAlong(job: Job, plan: PartialPlan): ColumnsAt[] {
  const ofInputs = job.inputs.flatMap(({ name }) => {
    const stages = plan.files.find(({ file, plan }) => plan && file.name === name)?.plan?.stages ?? [];
    // The last is `cat`.
    return stages.slice(0, -1).map(({ columns }, step) => ({ input: name, step, columns }));
  });
  return [...ofInputs, ...[plan, ...plan.stages].map(({ columns }, step) => ({ step, columns }))];
}
