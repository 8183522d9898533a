import { JobError, orJobError, type Problem } from '../columns/errors';
import type { GivenParameters } from './parameters/given';
import { missingParameter, readJob } from './read-job';
import type { Job } from './schema/job';
import { parseTree } from './yaml/parse-tree';
import { lineAt, type MapNode } from './yaml/tree';

/** A job file as written, before its parameters are filled in. */
export interface JobFile {
  readonly root: MapNode;
  /** Reported later, together with those that `readJob` finds. */
  readonly problems: readonly Problem[];
  /** The job was given as an object, so its problems have no lines. */
  readonly fromObject?: boolean;
}

export interface FilledJob {
  readonly job: Job;
  /** Every parameter and date, as JSON. Given back as `values`, they pin the same job. */
  readonly params: Record<string, unknown>;
}

/** Reads YAML or JSON. Throws a `JobError` if the text is neither, or is no map. */
export function parseJobFile(text: string): JobFile {
  const { root, problems } = parseTree(text);
  if (root.kind === 'map') return { root, problems };
  const message = 'this is not a job file, which is YAML or JSON with the keys name, inputs and output';
  throw new JobError([{ code: 'not-a-job', path: [], line: 1, message }]);
}

/** A job given as an object with the keys of a job file. */
export function jobFileOf(definition: object): JobFile {
  const file = orJobError(() => parseJobFile(JSON.stringify(definition)));
  if (file instanceof JobError) throw withoutLines(file);
  return { ...file, fromObject: true };
}

const withoutLines = ({ problems }: JobError) => new JobError(problems.map(({ line: _, ...problem }) => problem));

/** Fills in the parameters and checks the job. Throws one `JobError` with every problem, each with its line. */
export function fillInJob(file: JobFile, { now, ...given }: GivenParameters & { readonly now: Date }): FilledJob {
  const { job, scope, missing, problems } = readJob(file.root, given, now);
  const all = [...file.problems, ...missing.map(missingParameter), ...problems];
  if (!job || all.length > 0) throw locate(file, new JobError(all));
  return { job, params: Object.fromEntries(scope) };
}

/** The same problems in the order of the file, each with the line of its option, or of the nearest one above it. */
export function locate(file: JobFile, error: JobError): JobError {
  if (file.fromObject) return withoutLines(error);
  const located = error.problems.map((problem) => ({
    ...problem,
    line: problem.line ?? lineAt(file.root, problem.path) ?? 1,
  }));
  return new JobError(located.sort((a, b) => a.line - b.line));
}
