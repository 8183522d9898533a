// Reads the start of every input file, and plans the run from what it finds.
import type { Column } from '../../columns/column';
import { JobError, type Problem, within } from '../../columns/errors';
import { formatOfPath, INPUT_FORMATS, OUTPUT_FORMATS } from '../../formats/index';
import type { InputFormat, Inspection, Span, Trailer } from '../../formats/input-format';
import type { InputOptions, Job } from '../../job/schema/job';
import { stepOf } from '../../job/schema/steps';
import type { Heap } from '../../kernels/heap';
import type { FileTotals } from '../../plan/control-totals';
import { expectedColumns, type FilePlan, InputPlanner } from '../../plan/inputs';
import { laterProblems } from '../../plan/later-problems';
import { type OutputPlan, planOutput } from '../../plan/output';
import { type BoundStep, columnsAfter, explaining, planSteps } from '../../plan/steps';
import { Charset, loadCharsets } from '../../values/text/charset';
import type { InputFile, StreamRequest } from '../request';
import type { Warnings } from '../warnings';
import { headFirst } from './sources';

export interface PlannedFile {
  readonly file: InputFile;
  readonly format: InputFormat;
  readonly layout: unknown;
  /** What the input's leader captured. */
  readonly leader?: readonly string[];
  /** None if the file holds nothing. */
  readonly plan?: FilePlan;
  /** For a shard, which may read only some of the file. */
  readonly piece?: {
    readonly span: Span;
    readonly totals: FileTotals;
    readonly checkTrailer?: (trailer: Trailer) => void;
  };
}

export interface Inspected {
  readonly file: InputFile;
  readonly inspection: Inspection<unknown>;
  /** Warnings about the file. */
  readonly notes: readonly string[];
}

export interface InputsPlan {
  readonly files: readonly PlannedFile[];
  /** After `cat`. None if every file is empty. */
  readonly columns: readonly Column[];
  /** A remark for a message about a missing column. */
  readonly doubt?: string;
}

export interface RunPlan extends InputsPlan {
  readonly steps: readonly BoundStep[];
  readonly output: OutputPlan;
}

/** A run's plan, up to the first step that has a problem. */
export interface PartialPlan extends InputsPlan {
  readonly steps: readonly BoundStep[];
  readonly output?: OutputPlan;
  readonly problems: readonly Problem[];
}

export interface InspectRequest extends Pick<StreamRequest, 'job' | 'files' | 'read' | 'signal'> {
  /** Only the start of each file will be read. */
  readonly sample?: boolean;
  /** What was found elsewhere, to plan from in place of `files`. */
  readonly inspected?: Iterable<Inspected>;
}

const CONCURRENT_FILES = 24;

export async function planRun(request: InspectRequest, heap: Heap, warnings: Warnings): Promise<RunPlan> {
  const inputs = await planInputs(request, heap, warnings);
  const { output, problems, ...plan } = await planAsFarAsPossible(request.job, inputs, heap);
  if (!output) throw new JobError(problems);
  return { ...plan, output };
}

export async function planAsFarAsPossible(job: Job, inputs: InputsPlan, heap: Heap): Promise<PartialPlan> {
  let steps: BoundStep[] | undefined;
  try {
    steps = planJobSteps(job, inputs);
    return { ...inputs, steps, output: await planJobOutput(job, inputs, steps, heap), problems: [] };
  } catch (error) {
    if (!(error instanceof JobError)) throw error;
    const { problems } = error;
    if (steps) return { ...inputs, steps, problems };
    steps = planJobSteps({ ...job, steps: job.steps.slice(0, Number(problems[0]?.path[1])) }, inputs);
    const later = await laterProblems(job, inputs.columns, steps, (columns) =>
      planJobOutput(job, { files: [], columns }, [], heap),
    );
    return { ...inputs, steps, problems: [...problems, ...later] };
  }
}

const planJobSteps = (job: Job, { columns, doubt }: InputsPlan): BoundStep[] =>
  planSteps(columns.length > 0 ? job.steps : [], ['steps'], columns, job, doubt);

async function planJobOutput(job: Job, inputs: InputsPlan, steps: readonly BoundStep[], heap: Heap) {
  const format = await OUTPUT_FORMATS[job.output.format]();
  return explaining(steps.length > 0 ? undefined : inputs.doubt, () =>
    planOutput(format, columnsAfter(steps, inputs.columns), job.output, heap),
  );
}

export const inputOf = (job: Job, file: InputFile) => job.inputs.find(({ name }) => name === file.name) as InputOptions;

export async function readerOf(job: Job, file: InputFile): Promise<{ input: InputOptions; format: InputFormat }> {
  const input = inputOf(job, file);
  return { input, format: await INPUT_FORMATS[input.format ?? formatOfPath(file.path)]() };
}

export function inspectFiles({ job, files, read, sample }: InspectRequest, heap: Heap): AsyncIterable<Inspected> {
  const expectedBy = new Map(job.inputs.map((input) => [input, expectedColumns(input, job)]));
  return inOrder(files, async (file, turn) => {
    const { input, format } = await readerOf(job, file);
    const notes: string[] = [];
    const expected = expectedBy.get(input) ?? [];
    const context = {
      heap,
      limits: job.limits,
      expected,
      turn,
      sample,
      names: file.columnNames,
      warn: (text: string) => notes.push(text),
    };
    return { file, notes, inspection: await format.inspect(headFirst(file, read), input, context) };
  });
}

export async function planInputs(request: InspectRequest, heap: Heap, warnings: Warnings): Promise<InputsPlan> {
  const { job } = request;
  await loadCharsetsOf(job);
  const planner = new InputPlanner(job);
  const files: PlannedFile[] = [];
  for await (const { file, notes, inspection } of request.inspected ?? inspectFiles(request, heap)) {
    const { input, format } = await readerOf(job, file);
    request.signal?.throwIfAborted();
    const plan = planner.add(input, file.path, inspection);
    const remark = plan ? plan.warning : 'the file is empty, and adds no columns and no rows';
    for (const text of remark ? [...notes, remark] : notes) warnings.aboutFile(file.path, text);
    files.push({ file, format, layout: inspection.layout, leader: inspection.leader, plan });
  }
  return { files, columns: planner.finish(), doubt: planner.doubt };
}

export async function loadCharsetsOf(job: Job): Promise<void> {
  const steps = [...job.inputs.flatMap((input) => input.steps), ...job.steps];
  const ofSteps = steps.flatMap((step) => stepOf(step).charsets?.(step.options) ?? []);
  await loadCharsets([...job.inputs.map((input) => input.encoding), ...ofSteps, job.output.encoding]);
  for (const input of job.inputs) within(['inputs', input.name], () => Charset.named(input.encoding));
}

/**
 * Works on several items at once. The first to fail in the list's order is thrown, once all at work have ended.
 * An item's `turn` comes when all before it are done, and fails if one of them does.
 */
async function* inOrder<T, R>(
  items: readonly T[],
  work: (item: T, turn: Promise<void>) => Promise<R>,
): AsyncGenerator<R> {
  const started: Promise<R>[] = [];
  let turn = Promise.resolve();
  try {
    for (const item of items) {
      const result = work(item, turn);
      turn = Promise.all([turn, result]).then(() => {});
      turn.catch(() => {});
      if (started.push(result) === CONCURRENT_FILES) yield await (started.shift() as Promise<R>);
    }
    for (const result of started) yield await result;
  } finally {
    await Promise.allSettled(started);
  }
}
