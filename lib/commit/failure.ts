import { DataError, JobError, Refusal } from '../columns/errors';
import type { Failure, Manifest } from './manifest';

/** Whether trying again would only fail again. */
export const isFinal = (error: unknown): error is DataError | JobError =>
  error instanceof DataError || error instanceof JobError;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

function failureOf(error: unknown): Failure {
  if (error instanceof Refusal) return { kind: 'data', code: error.code, summary: error.message };
  if (error instanceof DataError) {
    const { path = 'the input', line } = error.location;
    return {
      kind: 'data',
      code: error.code,
      summary: `bad data in ${path}${line ? `, line ${line}` : ''}; the manifest has the reason`,
    };
  }
  if (error instanceof JobError) {
    // A message may list a file's columns, which are cells if the file lacks its header.
    const options = new Set(error.problems.slice(0, 5).map(({ path }) => path.join('.')));
    return {
      kind: 'job',
      code: error.problems[0]?.code,
      summary: `the job does not fit at ${[...options].join(', ')}; the manifest has the reason`,
    };
  }
  return { kind: 'fault', summary: messageOf(error) };
}

export const failedBy = (error: unknown) =>
  ({
    status: 'failed',
    finishedAt: new Date().toISOString(),
    error: messageOf(error),
    failure: failureOf(error),
  }) satisfies Partial<Manifest>;

export const skippedFor = (reason: string) =>
  ({ status: 'skipped', finishedAt: new Date().toISOString(), error: reason }) satisfies Partial<Manifest>;
