import type { PartialPlan } from '../../engine/read/inspect';
import type { Job } from '../../job/schema/job';
import type { ColumnsAt } from './report';

export function columnsAlong(job: Job, plan: PartialPlan): ColumnsAt[] {
  const ofInputs = job.inputs.flatMap(({ name }) => {
    const steps = plan.files.find(({ file, plan }) => plan && file.name === name)?.plan?.steps ?? [];
    // The last is `cat`.
    return steps.slice(0, -1).map(({ columns }, step) => ({ input: name, step, columns }));
  });
  return [...ofInputs, ...[plan, ...plan.steps].map(({ columns }, step) => ({ step, columns }))];
}
