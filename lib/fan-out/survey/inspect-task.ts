// Reads the headers of some of a run's files, and finds where each may be divided.
import type { Column } from '../../columns/column';
import { inspectFiles } from '../../engine/read/inspect';
import { pinnedReader, sourceOf } from '../../engine/read/sources';
import type { ReadFile } from '../../engine/request';
import { decoded } from '../../formats/codecs/codec';
import type { Job } from '../../job/schema/job';
import { Heap } from '../../kernels/heap';
import { type InputFile, type Inspected, readerOf } from '../../plan/input-file';
import { type TaskContext, writeJson } from '../rounds/context';
import { errorOf, type StoredFailure, storedFailure } from '../rounds/stored-failure';
import { whyFileUnsplittable } from '../splitting';

export const FILES_PER_INSPECTION = 500;

export const surveyPath = (folder: string, index: number): string => `${folder}/surveys/${index}`;

export interface InspectTask {
  readonly index: number;
  readonly files: readonly InputFile[];
  readonly shardBytes: number;
}

export interface Surveyed extends Inspected {
  readonly edges: readonly number[];
}

export interface Survey {
  /** Files mostly have the same columns, so each list is kept once, and `columnList` is its position. */
  readonly columnLists: readonly (readonly Column[])[];
  readonly files: readonly (Surveyed & { readonly columnList: number })[];
  /** Of the file after those. */
  readonly failure?: StoredFailure;
}

export async function inspectTask({ index, files, shardBytes }: InspectTask, context: TaskContext): Promise<Survey> {
  const { job } = context;
  const read = pinnedReader(context.storage);
  const lists = new Map<string, number>();
  const surveyed: Survey['files'][number][] = [];
  let failure: StoredFailure | undefined;
  try {
    for await (const found of inspectFiles({ job, files, read }, new Heap())) {
      const signature = JSON.stringify(found.inspection.columns);
      const columnList = lists.get(signature) ?? lists.size;
      lists.set(signature, columnList);
      const edges = await edgesOf(job, found, read, shardBytes);
      surveyed.push({ ...found, inspection: { ...found.inspection, columns: [] }, columnList, edges });
    }
  } catch (error) {
    failure = storedFailure(error);
  }
  const survey = {
    columnLists: Array.from(lists.keys(), (signature) => JSON.parse(signature)),
    files: surveyed,
    failure,
  };
  await writeJson(context.storage, surveyPath(context.folder, index), survey);
  return survey;
}

async function edgesOf(job: Job, { file, inspection }: Inspected, read: ReadFile, shardBytes: number) {
  if (inspection.columns.length === 0 || whyFileUnsplittable(job, file)) return [];
  const { input, format, codec } = await readerOf(job, file);
  return (
    (await format.splitOffsets?.(decoded(sourceOf(file, read), codec), inspection.layout, input, shardBytes)) ?? []
  );
}

/** Throws a survey's failure when its file's turn comes, as inspecting in one process would. */
export function* surveyedFiles(surveys: readonly Survey[]): Generator<Surveyed> {
  for (const { columnLists, files, failure } of surveys) {
    for (const found of files) {
      yield { ...found, inspection: { ...found.inspection, columns: columnLists[found.columnList] ?? [] } };
    }
    if (failure) throw errorOf(failure);
  }
}
