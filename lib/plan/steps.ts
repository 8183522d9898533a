import type { Column } from '../columns/column';
import { JobError, type OptionPath, quote, within } from '../columns/errors';
import type { Job, JobStep } from '../job/schema/job';
import { needOf, stepOf } from '../job/schema/steps';
import type { Need, PlannedStep } from '../steps/step';

/** A planned step, and the columns that reach it. */
export interface BoundStep extends PlannedStep {
  readonly input: readonly Column[];
  /** For messages about its rows. */
  readonly label?: string;
  readonly needs?: Need;
}

export const columnsAfter = (steps: readonly BoundStep[], input: readonly Column[]): readonly Column[] =>
  steps.at(-1)?.columns ?? input;

/** `path` is that of the list in the job file. `remark` is added to the problems of the first step, which sees the file's own columns. */
export function planSteps(
  steps: readonly JobStep[],
  path: OptionPath,
  input: readonly Column[],
  job: Job,
  remark?: string,
): BoundStep[] {
  const bound: BoundStep[] = [];
  for (const [index, step] of steps.entries()) {
    const columns = columnsAfter(bound, input);
    const planned = within([...path, index, step.name], () =>
      explaining(
        [step.label && `in the step ${quote(step.label)}`, index === 0 && remark].filter(Boolean).join('; '),
        () => {
          const plan = stepOf(step).plan(step.options, columns);
          requireColumnsWithinLimit(plan.columns, job);
          return plan;
        },
      ),
    );
    bound.push({ ...planned, input: columns, label: step.label, needs: needOf(step) });
  }
  return bound;
}

export function requireColumnsWithinLimit(columns: readonly Column[], { limits }: Job): void {
  if (columns.length <= limits.columns) return;
  throw JobError.at(
    [],
    `there would be ${columns.length} columns, and the limit is ${limits.columns}; raise limits.columns`,
  );
}

/** Adds a remark, if there is one, to each problem that `plan` finds. */
export function explaining<T>(remark: string | undefined, plan: () => T): T {
  try {
    return plan();
  } catch (error) {
    if (!remark || !(error instanceof JobError)) throw error;
    throw new JobError(error.problems.map((problem) => ({ ...problem, message: `${problem.message} (${remark})` })));
  }
}
