// How much work a run is, and whether it can be divided. Work is counted in bytes of text.

import { Refusal } from '../columns/errors';
import { inputOf } from '../engine/read/inspect';
import type { InputFile } from '../engine/request';
import { formatOfPath } from '../formats/index';
import { isPacked } from '../formats/text/decode';
import { isPlain } from '../formats/text/span';
import type { InputOptions, Job, JobStep } from '../job/schema/job';
import { needOf } from '../job/schema/steps';

export interface Capacity {
  /** A run of more work than this fans out, if it can. */
  readonly thresholdBytes: number;
  /** The most that one function can read before its time is up. */
  readonly functionBytes: number;
  readonly diskBytes: number;
}

export interface Sizes extends Pick<Capacity, 'functionBytes'> {
  readonly shardBytes: number;
}

/** A modest guess at how much text a packed byte holds. */
const PACKING = 4;
/** The two requests for a small file take about as long as reading this much. */
const FILE_BYTES = 256 << 10;
const SHARD_BYTES = 64 << 20;
/** Past this many, shards grow instead, which keeps the coordinator's work small. */
const USUAL_SHARDS = 4000;

const isParquet = (input: InputOptions, { path }: InputFile) => (input.format ?? formatOfPath(path)) === 'parquet';

const textBytes = (job: Job, file: InputFile): number =>
  file.bytes * (isPacked(file.path) || isParquet(inputOf(job, file), file) ? PACKING : 1);

export const workOf = (job: Job, file: InputFile, shardBytes = SHARD_BYTES): number =>
  textBytes(job, file) + Math.min(FILE_BYTES, shardBytes / 8);

const total = (files: readonly InputFile[], size: (file: InputFile) => number) =>
  files.reduce((sum, file) => sum + size(file), 0);

/** A shard never takes more than a small share of a function's time, nor is a run at the threshold left in one. */
export function shardBytesFor(job: Job, files: readonly InputFile[], capacity: Capacity): number {
  const usual = Math.min(SHARD_BYTES, capacity.thresholdBytes / 4);
  const needed = total(files, (file) => workOf(job, file)) / USUAL_SHARDS;
  return Math.ceil(Math.min(Math.max(usual, needed), capacity.functionBytes / 32));
}

const needingAll = (steps: readonly JobStep[]) => steps.find((step) => needOf(step) === 'all');
const grouping = (steps: readonly JobStep[]) => steps.filter((step) => needOf(step) === 'neighbours');

/** Why the rows of these steps must all pass through one function. */
function whyStepsUnsplittable(steps: readonly JobStep[]): string | undefined {
  const step = needingAll(steps);
  if (step?.name === 'sort') return 'sort needs all rows in one place';
  if (step) return `${step.name} needs all rows in one place, unless it has by and sorted: true`;
  return grouping(steps).length > 1 ? 'shards can keep together the groups of only one concatRows' : undefined;
}

/** An edge can be moved to the start of a group only if no earlier step holds rows back. */
function whyUnsplittable({ inputs, steps }: Job): string | undefined {
  const paths = grouping(steps).length > 0 ? inputs.map((input) => [...input.steps, ...steps]) : [steps];
  return paths.map(whyStepsUnsplittable).find((tie) => tie !== undefined);
}

/** Why a file must be read by one function. */
export function whyFileUnsplittable(job: Job, file: InputFile): string | undefined {
  const input = inputOf(job, file);
  if (isParquet(input, file) || isPlain(file.path, input.encoding)) return whyStepsUnsplittable(input.steps);
  return isPacked(file.path) ? 'a gzip file can only be read from its start' : 'only UTF-8 text is read in ranges';
}

/** Whether these steps put all that they read on disk. After a filter, there is no telling how much that is. */
function spillsAll(steps: readonly JobStep[]): boolean {
  const first = steps.find((step) => step.name === 'filter' || step.name === 'concatRows' || needOf(step) === 'all');
  return first !== undefined && needOf(first) === 'all';
}

export const gibibytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GiB`;

/** Whether a run should fan out. Throws a `Refusal` if some of it can neither be divided nor finish in one function. */
export function fansOut(job: Job, files: readonly InputFile[], capacity: Capacity, provedSlow = false): boolean {
  const { thresholdBytes, functionBytes, diskBytes } = capacity;
  const requireFit = (tied: readonly InputFile[], tie: string, steps: readonly JobStep[], path?: string) => {
    const bytes = total(tied, (file) => textBytes(job, file));
    const refuse = (limit: string) => {
      const hint = 'deliver it in smaller pieces, or run the job with catena run on a machine';
      return new Refusal(`about ${gibibytes(bytes)} of text cannot be divided, since ${tie}, and ${limit}; ${hint}`, {
        path,
      });
    };
    if (bytes > functionBytes) throw refuse(`one function can read at most ${gibibytes(functionBytes)} in its time`);
    if (spillsAll(steps) && bytes > diskBytes) throw refuse(`one function's disk holds ${gibibytes(diskBytes)}`);
  };

  const tie = whyUnsplittable(job);
  if (tie) requireFit(files, tie, job.inputs.some(({ steps }) => steps.length > 0) ? [] : job.steps);
  const tied = files.filter((file) => {
    const own = whyFileUnsplittable(job, file);
    if (own) requireFit([file], own, inputOf(job, file).steps, file.path);
    return own;
  });
  if (tie || (files.length === 1 && tied.length === 1)) return false;
  return provedSlow || total(files, (file) => workOf(job, file)) > thresholdBytes;
}
