import { previewJob } from '../authoring/preview/preview';
import type { Point } from '../authoring/preview/report';
import { DataError, JobError, type Problem } from '../columns/errors';
import { listInputs } from '../engine/read/list-inputs';
import { pinnedReader } from '../engine/read/sources';
import { type GivenParameters, type JobFile, locate, parseJobFile } from '../job/job-file';
import { resolveJob } from '../job/resolved-job';
import type { MapNode } from '../job/yaml/tree';
import { ObjectGoneError, type Storage, StorageError } from '../storage/storage';
import type { Answer, Question } from './protocol';
import { endedBefore } from './sound-part';

/** Where the job's rows come from. */
export interface Setting {
  readonly storage: Storage;
  readonly root: string;
  readonly given: GivenParameters;
  /** Puts the call's paths in place of the job's own. */
  withFlags(file: JobFile): JobFile;
}

const ROWS = 100;

/** Previews the page's text. Where it has problems, the preview is of the part that comes before them. */
export async function answer(setting: Setting, { text, after }: Question, signal: AbortSignal): Promise<Answer> {
  let file: JobFile;
  try {
    file = parseJobFile(text);
  } catch (error) {
    return failed(error);
  }
  const located = (problems: readonly Problem[]) => locate(file, new JobError(problems)).problems;
  const whole = await attempt(setting, file, after, signal);
  const root = whole.problems.reduce<MapNode | undefined>((job, { path }) => job && endedBefore(job, path), file.root);
  if (whole.problems.length === 0 || whole.preview?.table || !root) {
    return { ...whole, problems: located(whole.problems) };
  }

  const start = await attempt(setting, { root, problems: [] }, after, signal);
  const earlier = start.preview ? start.problems : [];
  return {
    ...start,
    problems: located([...earlier, ...whole.problems]),
    preview: start.preview && { ...start.preview, part: undefined },
  };
}

async function attempt(
  setting: Setting,
  file: JobFile,
  after: Point | undefined,
  signal: AbortSignal,
): Promise<Answer> {
  const { storage, root, given } = setting;
  try {
    const resolved = resolveJob(setting.withFlags(file), root, { ...given, now: new Date() });
    const { job } = resolved;
    const { inputs: files, warnings } = await listInputs(storage, resolved);
    const read = pinnedReader(storage, files, signal);
    const preview = await previewJob({ job, files, read, after, rows: ROWS, signal });
    return {
      problems: preview.problems,
      failure: preview.failure?.message,
      preview: { ...preview, warnings: [...warnings, ...preview.warnings] },
      stopsAtBadRow: job.onError === 'fail',
    };
  } catch (error) {
    return failed(error);
  }
}

function failed(error: unknown): Answer {
  if (error instanceof JobError) return { problems: error.problems };
  if (error instanceof DataError || error instanceof StorageError || error instanceof ObjectGoneError) {
    return { problems: [], failure: error.message };
  }
  throw error;
}
