// What the start of a file tells about how to read it. The engine itself reads the sample.
import type { Column } from '../../columns/column';
import { DataError, JobError } from '../../columns/errors';
import { firstDuplicate, listNames } from '../../columns/names';
import { headFirst } from '../../engine/read/sources';
import type { InputFile, ReadFile } from '../../engine/request';
import { type FileFormat, formatOfPath } from '../../formats/index';
import { fillInJob, type JobFile, parseJobFile } from '../../job/job-file';
import type { InputOptions, Job } from '../../job/schema/job';
import { Heap } from '../../kernels/heap';
import { loadCharsets } from '../../values/text/charset';
import { previewJob } from '../preview/preview';
import type { Preview } from '../preview/report';
import { guessLayout, isFigure, type Layout } from './dialect';
import { suggestType, type TypeSuggestion } from './types';

/** Keys of an input. */
export type Dialect = {
  readonly format?: FileFormat;
  readonly encoding?: string;
  readonly separator?: string;
  readonly enclosure?: string;
  readonly escape?: string;
  readonly skipLines?: number;
  readonly header?: boolean;
};

export interface ProfiledColumn extends TypeSuggestion {
  readonly column: Column;
  readonly example?: string;
}

export interface Profile extends Pick<Preview, 'sample' | 'badRows'> {
  readonly format: FileFormat;
  /** What differs from an input's defaults, and the separator. */
  readonly dialect: Dialect;
  /** None unless the file is delimited. */
  readonly layout?: Layout;
  /** The header has names that are missing or repeated, so the columns are named by position. */
  readonly renamed: boolean;
  /** The header's cells are figures, as a row's would be. */
  readonly headerIsDoubtful: boolean;
  readonly columns: readonly ProfiledColumn[];
}

/** A job that only reads one input, in whose options nothing is a parameter. */
export function readingJobFile(input: object): JobFile {
  const job = { name: 'sample', inputs: { file: input }, output: { path: 'out' } };
  return parseJobFile(JSON.stringify(job).replaceAll('${', () => '$${'));
}

const readingJob = (input: object): Job => fillInJob(readingJobFile(input), { now: new Date() }).job;

/** Throws a `DataError` for a file that cannot be read so, and a `JobError` for options that are wrong. */
export async function profileFile(stored: InputFile, read: ReadFile, given: Dialect): Promise<Profile> {
  const file = { ...stored, name: 'file' };
  const format = given.format ?? formatOfPath(file.path);
  const sampleWith = (options: object) =>
    previewJob({
      job: readingJob({ path: 'file', format, ...options }),
      files: [file],
      read,
      rows: Number.POSITIVE_INFINITY,
    });

  const layout = format === 'csv' ? await layoutOf(file, read, given) : undefined;
  if (layout && isJson(layout)) return profileFile(stored, read, { format: 'jsonl', encoding: given.encoding });
  const { dialect: found, fields } = layout ? dialectOf(layout, given) : { dialect: given, fields: undefined };
  let [dialect, preview] = [found, await sampleWith({ ...found, fields })];
  if (layout && !isClean(preview)) {
    const escaped = await sampleWith({ ...found, fields, escape: '\\' });
    if (isClean(escaped)) [dialect, preview] = [{ ...found, escape: '\\' }, escaped];
  }
  const { table, problems, failure, sample, badRows } = preview;
  if (problems.length > 0) throw new JobError(problems);
  if (failure) throw new DataError(failure.message);
  if (!table?.columns.length) throw new DataError('the file is empty, so it has no columns', { path: file.path });

  const columns = table.columns.map((column, index) => {
    const cells = table.rows.map((row) => row.cells[index] ?? null);
    // Parquet says what its columns are.
    const suggestion = format === 'parquet' ? { options: {} } : suggestType(column.name, cells);
    return { column, example: cells.find((cell) => cell !== null), ...suggestion };
  });
  const hasHeader = given.header !== false;
  const headerIsDoubtful = hasHeader && (layout?.first.cells.some(isFigure) ?? false);
  return {
    format,
    dialect,
    layout,
    renamed: hasHeader && fields !== undefined,
    headerIsDoubtful,
    columns,
    sample,
    badRows,
  };
}

/** Whatever its name. The reader of JSON Lines explains what is wrong with other JSON. */
const isJson = ({ titles, first }: Layout): boolean =>
  /^[[{]\s*("[^"]*"\s*:|\{|$)/.test((titles[0] ?? first).cells.join());

const isClean = ({ failure, badRows }: Preview): boolean => !failure && badRows.length === 0;

async function layoutOf(file: InputFile, read: ReadFile, { header, ...given }: Dialect): Promise<Layout | undefined> {
  const { inputs, limits } = readingJob({ path: 'file', ...given });
  await loadCharsets([given.encoding]);
  const context = { heap: new Heap(), limits, expected: [], warn: () => {} };
  const layout = await guessLayout(headFirst(file, read), inputs[0] as InputOptions, context);
  if (!layout?.rival || isJson(layout)) return layout;
  const both = listNames([layout.separator, layout.rival]);
  throw new DataError(`${both} both split the lines evenly; set separator to the right one`, { path: file.path });
}

function dialectOf({ separator, titles, first, width }: Layout, given: Dialect) {
  const skipLines = given.skipLines ?? (titles.length > 0 ? first.line - 1 : undefined);
  const names = first.cells.slice(0, width);
  const inApostrophes = names.every((name) => /^'.*'$/.test(name));
  const dialect: Dialect = { ...given, separator, skipLines, enclosure: inApostrophes ? "'" : undefined };
  if (given.header === false) return { dialect, fields: distinctNames(first.cells.map(() => '')) };
  if (!names.includes('') && firstDuplicate(names) === undefined) return { dialect };
  const byPosition = { ...dialect, header: false, skipLines: first.line + first.lines - 1 };
  return { dialect: byPosition, fields: distinctNames(first.cells) };
}

function distinctNames(names: readonly string[]): string[] {
  const [taken, seen] = [new Set(names), new Set([''])];
  return names.map((name, index) => {
    if (seen.size < seen.add(name).size) return name;
    let other = `${name || 'column'}_${index + 1}`;
    while (taken.size === taken.add(other).size) other += '_';
    return other;
  });
}
