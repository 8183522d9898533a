import { previewJob } from '../authoring/preview/preview';
import { DataError, JobError, type Problem } from '../columns/errors';
import { listInputs } from '../engine/read/list-inputs';
import { pinnedReader } from '../engine/read/sources';
import { type GivenParameters, type JobFile, locate, parseJobFile } from '../job/job-file';
import { resolveJob } from '../job/resolved-job';
import type { MapNode } from '../job/yaml/tree';
import { ObjectGoneError, type Storage, StorageError } from '../storage/storage';
import type { PreviewQuery, PreviewResult } from './protocol';
import { truncateBefore } from './truncate-job';

/** Where the job's rows come from. */
export interface PreviewContext {
  readonly storage: Storage;
  readonly root: string;
  readonly given: GivenParameters;
  /** Applies the paths given on the command line. */
  withFlags(file: JobFile): JobFile;
}

const ROWS = 100;

/** Previews the page's text. If the job has problems, previews the steps before them. */
export async function previewText(
  context: PreviewContext,
  query: PreviewQuery,
  signal: AbortSignal,
): Promise<PreviewResult> {
  let file: JobFile;
  try {
    file = parseJobFile(query.text);
  } catch (error) {
    return failed(error);
  }
  const located = (problems: readonly Problem[]) => locate(file, new JobError(problems)).problems;
  const whole = await attempt(context, file, query, signal);
  let root: MapNode | undefined = file.root;
  for (const { path } of whole.problems) root &&= truncateBefore(root, path);
  if (whole.problems.length === 0 || whole.preview?.table || !root) {
    return { ...whole, problems: located(whole.problems) };
  }

  const start = await attempt(context, { root, problems: [] }, query, signal);
  const earlier = start.preview ? start.problems : [];
  return {
    ...start,
    problems: located([...earlier, ...whole.problems]),
    preview: start.preview && { ...start.preview, part: undefined },
  };
}

async function attempt(
  { storage, root, given, withFlags }: PreviewContext,
  file: JobFile,
  { after }: PreviewQuery,
  signal: AbortSignal,
): Promise<PreviewResult> {
  try {
    const resolved = resolveJob(withFlags(file), root, { ...given, now: new Date() });
    const { job } = resolved;
    const { inputs: files, warnings } = await listInputs(storage, resolved);
    const read = pinnedReader(storage, signal);
    const preview = await previewJob({ job, files, read, after, rows: ROWS, signal });
    return {
      problems: preview.problems,
      failure: preview.failure?.message,
      preview: { ...preview, warnings: [...warnings.map(({ text }) => text), ...preview.warnings] },
      stopsAtBadRow: job.onError === 'fail',
    };
  } catch (error) {
    return failed(error);
  }
}

function failed(error: unknown): PreviewResult {
  if (error instanceof JobError) return { problems: error.problems };
  if (error instanceof DataError || error instanceof StorageError || error instanceof ObjectGoneError) {
    return { problems: [], failure: error.message };
  }
  throw error;
}
