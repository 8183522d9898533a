// A run's plan ends at the first step with a wrong column name. To list the problems after it too, this plans on
// as if each such name had been corrected.
import { type Column, stringColumn } from '../columns/column';
import { JobError, orJobError, type Problem } from '../columns/errors';
import { nearest } from '../columns/names';
import type { JobStep } from '../job/schema/steps';
import { type BoundStep, columnsAfter, planSteps, type StepScope } from './steps';

/** A column that is only assumed to exist has no known type or length, so problems with those are ignored. */
export const isAboutAssumed = ({ code, column }: Problem, assumed: readonly string[]): boolean =>
  code !== 'unknown-column' && column !== undefined && assumed.includes(column);

export const unknownColumnsIn = (problems: readonly Problem[]): string[] =>
  problems.flatMap(({ code, column }) => (code === 'unknown-column' ? (column ?? []) : []));

/** Each one plans the step again. */
const MAX_CORRECTIONS = 10;

/** `steps` are the job's steps before the first that has a problem. */
export function laterProblems(
  scope: StepScope,
  inputColumns: readonly Column[],
  steps: readonly BoundStep[],
  planOutput: (columns: readonly Column[]) => unknown,
): Problem[] {
  const first = steps.length;
  const problems: Problem[] = [];
  const assumed: string[] = [];
  const add = (found: readonly Problem[]) => problems.push(...found.filter((each) => !isAboutAssumed(each, assumed)));

  let columns = columnsAfter(steps, inputColumns);
  for (const [index, step] of [...scope.job.steps.entries()].slice(first)) {
    const addAtStep = (found: readonly Problem[]) =>
      add(found.map((each) => ({ ...each, path: each.path.with(1, index) })));
    let result = attempt(step, columns, scope);
    if (result instanceof JobError && index > first) addAtStep(result.problems);
    const typos = new Map<string, Column | undefined>();
    // An expression reports only its first wrong name, so a correction may bring up another.
    for (let round = 0; result instanceof JobError; round++) {
      const more = new Map([...likelyTyposIn(result, columns)].filter(([name]) => !typos.has(name)));
      if (more.size === 0 || round === MAX_CORRECTIONS) return problems;
      if (round > 0) addAtStep(result.problems.filter(({ column = '' }) => more.has(column)));
      for (const [name, meant] of more) {
        typos.set(name, meant);
        if (!meant) assumed.push(name);
      }
      result = attemptCorrected(step, columns, typos, scope);
    }
    columns = result;
  }
  const output = orJobError(() => planOutput(columns));
  if (output instanceof JobError) add(output.problems);
  return problems;
}

const attempt = (step: JobStep, columns: readonly Column[], scope: StepScope) =>
  orJobError(() => columnsAfter(planSteps([step], ['steps'], columns, scope), columns));

/** Each missing name, with the column that it likely means. */
function likelyTyposIn({ problems }: JobError, columns: readonly Column[]): Map<string, Column | undefined> {
  const names = columns.map(({ name }) => name);
  const meant = (missing: string) => columns[names.indexOf(nearest(missing, names) ?? '')];
  return new Map(unknownColumnsIn(problems).map((name) => [name, meant(name)]));
}

function attemptCorrected(
  step: JobStep,
  columns: readonly Column[],
  typos: Map<string, Column | undefined>,
  scope: StepScope,
) {
  const added = [...typos].map(([name, meant]) => ({ ...(meant ?? stringColumn(name)), name }));
  const result = attempt(step, [...columns, ...added], scope);
  if (result instanceof JobError) return result;
  return result.flatMap((column) => {
    const meant = typos.get(column.name);
    if (!meant) return column;
    return result.some(({ name }) => name === meant.name) ? [] : { ...column, name: meant.name };
  });
}
