// Names the points of a job at which rows can be shown: after an input is read, or after a step.
import type { Point } from '../authoring/preview/report';
import { quote } from '../columns/errors';
import { listNames } from '../columns/names';
import type { Job } from '../job/schema/job';
import type { JobStep } from '../job/schema/steps';
import { UsageError } from './exit';

const stepsOf = (job: Job, input: string | undefined): readonly JobStep[] =>
  job.inputs.find(({ name }) => name === input)?.steps ?? job.steps;

export function pointName(job: Job, { input, step }: Point): string {
  const { name, label } = stepsOf(job, input)[step - 1] ?? {};
  const own = name && `step ${step}, ${name}${label ? ` ${quote(label)}` : ''}`;
  return input === undefined ? (own ?? 'cat') : `input ${quote(input)}${own ? `, ${own}` : ''}`;
}

/** `--step` takes a step's label or number, or an input's name. */
export function parseStepFlag(job: Job, text: string): Point {
  const named = new Map<string, Point>(job.inputs.map(({ name }) => [name, { input: name, step: 0 }]));
  for (const input of [undefined, ...job.inputs.map(({ name }) => name)]) {
    for (const [index, { label }] of stepsOf(job, input).entries()) {
      if (label !== undefined) named.set(label, { input, step: index + 1 });
    }
  }
  const numbered = /^\d+$/.test(text) && Number(text) <= job.steps.length ? { step: Number(text) } : undefined;
  const point = named.get(text) ?? numbered;
  if (point) return point;
  const choices = `a number from 0 to ${job.steps.length}, or one of ${listNames([...named.keys()])}`;
  throw new UsageError(`--step: there is no step ${quote(text)}; give ${choices}`);
}
