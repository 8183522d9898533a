import { JobError, type Problem, quote, Refusal } from '../../columns/errors';
import { listNames, NameIndex } from '../../columns/names';
import {
  type Inspected,
  type InspectRequest,
  inspectFiles,
  loadCharsetsOf,
  planAsFarAsPossible,
  planInputs,
} from '../../engine/read/inspect';
import { listInputs } from '../../engine/read/list-inputs';
import { pinnedReader } from '../../engine/read/sources';
import type { InputFile } from '../../engine/request';
import { Warnings } from '../../engine/warnings';
import { formatOfPath } from '../../formats/index';
import type { ResolvedJob } from '../../job/resolved-job';
import type { InputOptions, Job } from '../../job/schema/job';
import { Heap } from '../../kernels/heap';
import { isAboutInvented } from '../../plan/later-problems';
import type { Storage } from '../../storage/storage';
import { columnsAlong } from '../preview/columns-along';
import type { ColumnsAt } from '../preview/report';
import { likelyTypos, OTHER_COLUMNS, standIn, standInPath, takesOtherColumns } from './absent-inputs';

interface Findings {
  /** As far as planning got. */
  readonly columns: readonly ColumnsAt[];
  readonly problems: readonly Problem[];
  readonly warnings: readonly string[];
  /** What could not be checked, and why. */
  readonly unchecked: readonly string[];
}

export interface Check extends Findings {
  /** How many files' headers were read. */
  readonly files: number;
}

const NOTHING: Findings = { columns: [], problems: [], warnings: [], unchecked: [] };

/**
 * Plans a job against the header of every input file, and reads no rows.
 * Throws a `DataError` for a header that would fail a run, and a `JobError` for an unknown charset.
 */
export async function checkJob(storage: Storage, resolved: ResolvedJob): Promise<Check> {
  const { job } = resolved;
  const { files, absent, warnings } = await listWhatExists(storage, resolved);
  const heap = new Heap();
  const request = { job, files, read: pinnedReader(storage, files) };
  const inspected: Inspected[] = [];
  await loadCharsetsOf(job);
  for await (const each of inspectFiles(request, heap)) inspected.push(each);

  const found = await (absent.length > 0
    ? planAssuming(absent, request, inspected, heap)
    : planOnce({ ...request, inspected }, heap));
  const unread = absent.map(({ name }) => `the dialect and columns of the input ${quote(name)}, which has no file yet`);
  return {
    ...found,
    warnings: [...warnings, ...found.warnings],
    unchecked: [...unread, ...found.unchecked],
    files: files.length,
  };
}

async function listWhatExists(storage: Storage, resolved: ResolvedJob) {
  const found = { files: [] as InputFile[], absent: [] as InputOptions[], warnings: [] as string[] };
  for (const input of resolved.job.inputs) {
    const list = (minFiles: number) =>
      listInputs(storage, { ...resolved, job: { ...resolved.job, inputs: [{ ...input, minFiles }] } });
    const { inputs, warnings } = await list(input.minFiles).catch(async (error) => {
      if (!(error instanceof Refusal)) throw error;
      return { ...(await list(0)), warnings: [`a run would fail now: ${error.message}`] };
    });
    found.warnings.push(...warnings);
    found.files = found.files.concat(inputs);
    if (inputs.length === 0) found.absent.push(input);
  }
  return found;
}

async function planOnce(request: InspectRequest, heap: Heap): Promise<Findings> {
  const { job } = request;
  const warnings = new Warnings();
  try {
    const plan = await planAsFarAsPossible(job, await planInputs(request, heap, warnings), heap);
    const unchecked = plan.columns.length > 0 ? [] : ['the steps, since every input file is empty'];
    return { columns: columnsAlong(job, plan), problems: plan.problems, warnings: warnings.list(), unchecked };
  } catch (error) {
    if (!(error instanceof JobError)) throw error;
    return { ...NOTHING, problems: error.problems, warnings: warnings.list() };
  }
}

/** Plans again for each column that is found missing, with the absent files assumed to have it. */
async function planAssuming(absent: InputOptions[], request: InspectRequest, present: Inspected[], heap: Heap) {
  if (absent.some(({ format, path }) => (format ?? formatOfPath(path[0] ?? '')) === 'parquet')) {
    return { ...NOTHING, unchecked: ['the steps and the output, since only a Parquet file can tell its types'] };
  }
  // Assumed columns need not be the same as another input's.
  const job: Job = { ...request.job, cat: { ...request.job.cat, mode: 'union' } };
  const wanted: string[] = [];
  for (;;) {
    const inspected = job.inputs.flatMap((input) =>
      absent.includes(input) ? standIn(input, wanted) : present.filter(({ file }) => file.name === input.name),
    );
    const found = await planOnce({ ...request, job, inspected }, heap);
    // A column that was there and is gone again is not one that the file lacks.
    const seen = found.columns.flatMap(({ columns }) => columns.map(({ name }) => name));
    const known = new NameIndex([...new Set([...wanted, ...seen])]);
    const next = found.problems.find(({ missing }) => missing && known.find(missing) === undefined)?.missing;
    if (next !== undefined && absent.some(takesOtherColumns)) {
      wanted.push(next);
      continue;
    }
    const problems = found.problems.filter((problem) => !isAboutInvented(problem, [OTHER_COLUMNS]));
    const aboutFiles = found.warnings.filter((text) => !absent.some((input) => text.startsWith(standInPath(input))));
    const unchecked = [
      wanted.length > 0 && `whether a file will have ${listNames(wanted)}`,
      job.inputs.length > 1 && 'whether the inputs suit cat.mode',
      problems.length < found.problems.length && 'the options that bear on every column',
    ].filter((text) => text !== false);
    return { ...found, problems, warnings: [...aboutFiles, ...likelyTypos(wanted, absent)], unchecked };
  }
}
