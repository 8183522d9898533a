// Any line of a JSON Lines file may bring a new column, so a large one is searched for them in spans.
import { DataError } from '../../columns/errors';
import { readerOf } from '../../engine/read/inspect';
import { sourceOf } from '../../engine/read/sources';
import type { InputFile } from '../../engine/request';
import type { Span } from '../../formats/input-format';
import { Heap } from '../../kernels/heap';
import { readerIn, type TaskContext } from '../rounds/context';

export interface NamesTask extends Pick<Span, 'from' | 'to'> {
  readonly file: InputFile;
}

/** Null if the file as a whole is at fault, which inspecting it will then put in words. */
export async function namesTask(
  { file, from, to }: NamesTask,
  context: TaskContext,
): Promise<readonly string[] | null> {
  const { input, format } = await readerOf(context.job, file);
  const ignore = () => {};
  const inspecting = { heap: new Heap(), limits: context.job.limits, expected: [], warn: ignore };
  const span = { from, to, onStart: ignore, onEnd: ignore };
  try {
    return (await format.namesIn?.(sourceOf(file, readerIn(context)), input, inspecting, span)) ?? null;
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    // A shard will meet a fault in a line again, and know the line's true number.
    return error.location.line === undefined ? null : [];
  }
}
