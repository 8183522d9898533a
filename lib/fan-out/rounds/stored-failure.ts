// The errors that fail a run, as JSON, so that a worker can leave one for the coordinator to judge.
import { DataError, type DataLocation, JobError } from '../../columns/errors';

/** A `DataError`, or the `problems` of a `JobError`. */
export type StoredFailure = {
  readonly location: DataLocation;
  /** The position of the location's file in the run's list. */
  readonly file?: number;
} & (Pick<DataError, 'code' | 'reason'> | Pick<JobError, 'problems'>);

/** Rethrows an error that neither the job nor the data is to blame for. */
export function storedFailure(error: unknown, file?: number): StoredFailure {
  if (error instanceof DataError) return { code: error.code, reason: error.reason, location: error.location, file };
  if (error instanceof JobError) return { location: {}, problems: error.problems };
  throw error;
}

export const errorOf = (failure: StoredFailure): Error =>
  'problems' in failure
    ? new JobError(failure.problems)
    : new DataError(failure.code, failure.reason, failure.location);
