// One pass over a job file with a call's parameters, which gathers every problem on its way.
import { JobError, orJobError, type Problem, quote, within } from '../columns/errors';
import { OptionReader } from './options/option-reader';
import { datesOption, formatDateParameter, paramsOption } from './parameters/declarations';
import { applyGiven, type GivenParameters } from './parameters/given';
import { injectionProblems } from './parameters/injection';
import type { Scope } from './parameters/substitution';
import { type Job, jobSchema } from './schema/job';
import { type Triggers, triggersOption } from './schema/triggers';
import { type Json, keysOf, type MapNode } from './yaml/tree';

interface JobReading {
  /** Absent if there are problems, or a parameter that it uses has no value. */
  readonly job: Job | undefined;
  readonly scope: Scope;
  /** The file without its declarations. */
  readonly body: MapNode;
  readonly dates: readonly string[];
  /** Present if they are valid, whatever else is wrong. */
  readonly triggers: Triggers | undefined;
  /** The required parameters that were not given. `problems` does not list them. */
  readonly missing: readonly string[];
  readonly problems: readonly Problem[];
}

export function readJob(root: MapNode, given: GivenParameters, now: Date): JobReading {
  const reader = new OptionReader();
  const { problems } = reader;
  const [paramsNode, datesNode] = [root.entries.get('params'), root.entries.get('dates')];

  // Names come from the file itself, so that a wrong declaration does not also make its uses wrong.
  const defaults = new Map(keysOf(paramsNode).map((name): [string, Json] => [name, null]));
  const declared = reader.parse(paramsOption, paramsNode, ['params']);
  for (const [name, value] of declared ?? []) defaults.set(name, value as Json);
  const dates = keysOf(datesNode);
  for (const name of dates) {
    if (defaults.has(name))
      problems.push({ code: 'invalid-option', path: ['dates', name], message: 'is also under params; keep one' });
    defaults.set(name, null);
  }

  const scope = applyGiven(defaults, given, problems);
  const unset = [...scope.keys()].filter((name) => scope.get(name) === null);
  for (const name of unset) scope.set(name, undefined);

  const paramsOnly = new Map([...scope].filter(([name]) => !dates.includes(name)));
  for (const [name, date] of reader.parse(datesOption, datesNode, ['dates'], paramsOnly) ?? []) {
    const text = orJobError(() => within(['dates', name], () => formatDateParameter(date, now)));
    if (text instanceof JobError) problems.push(...text.problems);
    else if (unset.includes(name)) scope.set(name, text);
  }

  const body = { ...root, entries: new Map([...root.entries].filter(([key]) => key !== 'params' && key !== 'dates')) };
  const job = reader.parse(jobSchema, body, [], scope);
  const triggers = job?.triggers ?? new OptionReader().parse(triggersOption, root.entries.get('triggers'), [], scope);
  problems.push(...injectionProblems(triggers?.inject ?? [], scope, reader.uses));

  const missing = declared ? unset.filter((name) => !dates.includes(name)) : [];
  return { job, scope, body, dates, triggers, missing, problems };
}

export const missingParameter = (name: string): Problem => ({
  code: 'missing-parameter',
  path: ['params', name],
  message: `the parameter ${quote(name)} is required; give it with --param ${name}=VALUE or --params FILE, or give it a default`,
});
