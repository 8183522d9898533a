// The errors that fail a run, as JSON, so that a context can leave one for the coordinator to judge.
import { DataError, type DataLocation, JobError, type Problem } from '../../columns/errors';

export interface StoredFailure {
  readonly reason: string;
  readonly location: DataLocation;
  /** The position of the location's file in the run's list. */
  readonly file?: number;
  readonly problems?: readonly Problem[];
}

/** Throws on an error that neither the job nor the data is to blame for. */
export function storedFailure(error: unknown, file?: number): StoredFailure {
  if (error instanceof DataError) return { reason: error.reason, location: error.location, file };
  if (error instanceof JobError) return { reason: error.message, location: {}, problems: error.problems };
  throw error;
}

export const errorOf = ({ reason, location, problems }: StoredFailure): Error =>
  problems ? new JobError(problems) : new DataError(reason, location);
