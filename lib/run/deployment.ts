// What a deployed function hands to a triggered run, and what it gets back.

import type { Execution } from '../commit/manifest';
import type { RunSummary } from '../commit/summary';
import type { Capacity } from '../fan-out/sizing';
import type { JobFile } from '../job/job-file';
import type { Storage } from '../storage/storage';

/** The state machine that takes the runs too large for one function. */
export interface FanOut {
  readonly capacity: Capacity;
  /** The longest that an execution may live. */
  readonly executionMs: number;
  /** Does nothing if the execution has been started before. */
  start(execution: Execution, trigger: Trigger): Promise<void>;
}

export interface Deployment {
  readonly jobFile: JobFile;
  /** Where the job's relative paths start: `s3://bucket`, with or without a prefix. */
  readonly root: string;
  /** Where parts are staged, away from whoever watches the output. */
  readonly work: string;
  readonly storage: Storage;
  /** Told at least once of each run that succeeds or fails. If it throws, the delivery must be tried again. */
  readonly emit: (run: RunSummary) => Promise<void>;
  readonly fanOut?: FanOut;
}

export interface UploadTrigger {
  readonly kind: 'upload';
  readonly bucket: string;
  /** As the event has it, whether encoded or not. */
  readonly key: string;
  readonly etag: string;
  readonly versionId?: string;
  /** The event's own, which is the same on every delivery. */
  readonly time: Date;
}

export interface ScheduleTrigger {
  readonly kind: 'schedule';
  /** The scheduled time. */
  readonly time: Date;
}

export type Trigger = UploadTrigger | ScheduleTrigger;

/** None holds a cell value, so all of it may be logged. */
export type Outcome =
  /** The delivery ended the run. Bad data is final, so `failed` calls for no retry. */
  | { readonly kind: 'succeeded' | 'failed'; readonly run: RunSummary }
  /** An earlier delivery ended it. */
  | { readonly kind: 'alreadyDone'; readonly run: RunSummary }
  /** The object is not the job's to read, or was replaced or deleted, or a newer trigger holds the output's name. */
  | { readonly kind: 'skipped'; readonly reason: string }
  | { readonly kind: 'nothingNew' }
  /** An execution holds the run until then at the latest, and will end it. */
  | { readonly kind: 'fannedOut'; readonly execution: Execution; readonly until: Date }
  /** Another attempt is in the way: deliver the trigger again, by `until`. */
  | { readonly kind: 'busy'; readonly until: Date }
  /** The deadline came near and the run was released: deliver the trigger again. */
  | { readonly kind: 'gaveUp' };
