// Any line of a JSON Lines file may bring a new column, so a large one is searched for them in spans.
import { DataError } from '../../columns/errors';
import { pinnedReader, sourceOf } from '../../engine/read/sources';
import { decoded } from '../../formats/codecs/codec';
import type { Span } from '../../formats/input-format';
import { Heap } from '../../kernels/heap';
import { type InputFile, readerOf } from '../../plan/input-file';
import type { TaskContext } from '../rounds/context';

export interface NamesTask extends Pick<Span, 'from' | 'to'> {
  readonly file: InputFile;
}

/** Null if the file as a whole is bad, which inspecting it will then report. */
export async function namesTask(
  { file, from, to }: NamesTask,
  context: TaskContext,
): Promise<readonly string[] | null> {
  const { input, format, codec } = await readerOf(context.job, file);
  const ignore = () => {};
  const inspecting = { heap: new Heap(), limits: context.job.limits, expected: [], warn: ignore };
  const span = { from, to, onStart: ignore, onEnd: ignore };
  try {
    return (
      (await format.namesIn?.(
        decoded(sourceOf(file, pinnedReader(context.storage)), codec),
        input,
        inspecting,
        span,
      )) ?? null
    );
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    // A shard will meet the bad line again, and report it with its true number.
    return error.location.line === undefined ? null : [];
  }
}
