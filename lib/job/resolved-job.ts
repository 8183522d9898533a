import { JobError } from '../columns/errors';
import { type FilledJob, fillInJob, type JobFile, locate } from './job-file';
import { type JobOutline, outlineJob, VARIES } from './outline';
import type { GivenParameters } from './parameters/given';
import { type JobFolders, jobFolders } from './paths/paths';
import { keysOf } from './yaml/tree';

/** Where a job reads and writes in one run. Unlike the job itself, it needs no injected parameter. */
export interface JobLocations {
  readonly root: string;
  readonly outline: JobOutline;
  /** With `VARIES` for each date, so it stands for the output of every day. */
  readonly anyDay: JobOutline['output'];
  /** The tables' paths, likewise. */
  readonly anyDayTables: JobOutline['tables'];
  readonly folders: JobFolders;
  /** For what outlives a run, which must stay in one place even if manifests go by date. */
  readonly undatedFolders: JobFolders;
}

/** A job with its parameters filled in, and a root for its paths. */
export interface ResolvedJob extends FilledJob, JobLocations {
  readonly file: JobFile;
}

export function locationsOf(root: string, outline: JobOutline, ofAnyDay: JobOutline): JobLocations {
  const { output: anyDay, tables: anyDayTables } = ofAnyDay;
  const undated = { ...anyDay, manifests: anyDay.manifests.replaceAll(VARIES, '_') };
  const undatedFolders = jobFolders(root, { name: outline.name, output: undated });
  return { root, outline, anyDay, anyDayTables, folders: jobFolders(root, outline), undatedFolders };
}

/** `root` is an absolute folder or an `s3://` URL. Throws a `JobError` with all of the job's problems. */
export function resolveJob(file: JobFile, root: string, given: GivenParameters & { readonly now: Date }): ResolvedJob {
  const { job, params } = fillInJob(file, given);
  const dates = keysOf(file.root.entries.get('dates'));
  const values = Object.fromEntries(Object.entries(params).filter(([name]) => !dates.includes(name)));
  const anyDay = dates.length > 0 ? outlineJob(file, { values }) : job;
  return { file, job, params, ...locationsOf(root, job, anyDay) };
}

export const manifestPath = ({ folders }: JobLocations, run: string): string => `${folders.runs}${run}.json`;

/** The planner knows a problem's option, but only the file knows its line. */
export const located = ({ file }: Pick<ResolvedJob, 'file'>, error: Error): Error =>
  error instanceof JobError ? locate(file, error) : error;
