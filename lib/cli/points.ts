// Names the points of a job at which rows can be shown: after an input is read, or after a step.
import type { Point } from '../authoring/preview/report';
import { quote } from '../columns/errors';
import { listNames } from '../columns/names';
import type { Job } from '../job/schema/job';
import type { JobStep } from '../job/schema/steps';
import { UsageError } from './exit';

const stepsOf = (job: Job, { input, isTable }: Omit<Point, 'step'>): readonly JobStep[] =>
  (isTable ? job.tables : job.inputs).find(({ name }) => name === input)?.steps ?? job.steps;

export function pointName(job: Job, point: Point): string {
  const { input, isTable, step } = point;
  const { name, label } = stepsOf(job, point)[step - 1] ?? {};
  const own = name && `step ${step}, ${name}${label ? ` ${quote(label)}` : ''}`;
  return input === undefined
    ? (own ?? 'cat')
    : `${isTable ? 'table' : 'input'} ${quote(input)}${own ? `, ${own}` : ''}`;
}

/** `--step` takes a step's label or number, or the name of an input or a table. */
export function parseStepFlag(job: Job, text: string): Point {
  const sources = [
    ...job.tables.map(({ name }) => ({ input: name, isTable: true })),
    ...job.inputs.map(({ name }) => ({ input: name })),
  ];
  const named = new Map<string, Point>(sources.map((source) => [source.input, { ...source, step: 0 }]));
  for (const source of [{}, ...sources]) {
    for (const [index, { label }] of stepsOf(job, source).entries()) {
      if (label !== undefined) named.set(label, { ...source, step: index + 1 });
    }
  }
  const numbered = /^\d+$/.test(text) && Number(text) <= job.steps.length ? { step: Number(text) } : undefined;
  const point = named.get(text) ?? numbered;
  if (point) return point;
  const choices = `a number from 0 to ${job.steps.length}, or one of ${listNames([...named.keys()])}`;
  throw new UsageError(`--step: there is no step ${quote(text)}; give ${choices}`);
}
