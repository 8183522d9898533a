// Finds a job's input files, and pins each to its version.
import pMap from 'p-map';
import { quote, Refusal } from '../../columns/errors';
import { nearest } from '../../columns/names';
import type { Warning } from '../../columns/warnings';
import { type Glob, parseGlob } from '../../job/paths/glob';
import { ownFiles } from '../../job/paths/own-files';
import { isS3 } from '../../job/paths/paths';
import type { ResolvedJob } from '../../job/resolved-job';
import type { InputOptions } from '../../job/schema/inputs';
import type { InputFile } from '../../plan/input-file';
import { type PinnedObject, REQUESTS_AT_ONCE, type Storage } from '../../storage/storage';

export interface Listing {
  /** In the order that their rows flow. */
  readonly inputs: InputFile[];
  readonly warnings: readonly Warning[];
}

interface ListOptions {
  /** An upload, which stands for its whole input. */
  readonly upload?: InputFile;
  /** Asked of every match. With it, finding nothing new is no error. */
  readonly isNew?: (file: PinnedObject) => boolean;
}

interface Matches {
  readonly glob: Glob;
  readonly files: PinnedObject[];
  /** Matches that were passed over: an earlier run read them, or they are the job's own. */
  old: number;
  own: number;
}

const MAX_HINT_CANDIDATES = 1000;

export function asInput(name: string, { path, version, versionId, bytes }: PinnedObject): InputFile {
  return { name, path, version, ...(versionId && { versionId }), bytes };
}

/** Throws a `Refusal` if files are missing, or too many. */
export async function listInputs(storage: Storage, resolved: ResolvedJob, options: ListOptions = {}): Promise<Listing> {
  const { upload, isNew } = options;
  const { job, root } = resolved;
  const tooMany = `there are more than ${job.limits.inputs} input files; narrow the path, or raise limits.inputs`;
  let count = 0;

  async function match(pattern: string): Promise<Matches> {
    const glob = parseGlob(root, pattern);
    const matches: Matches = { glob, files: [], old: 0, own: 0 };
    const isOwn = glob.literal ? undefined : ownFiles(resolved, glob);
    for await (const file of filesOf(storage, glob)) {
      if (isOwn?.(file.path)) matches.own++;
      else if (isNew?.(file) === false) matches.old++;
      else if (++count <= job.limits.inputs) matches.files.push(file);
      else throw new Refusal('limit', tooMany);
    }
    return matches;
  }

  const found: { input: InputOptions; matches: Matches[]; files: InputFile[] }[] = [];
  for (const input of job.inputs) {
    const isUpload = input.name === upload?.name;
    const matches = isUpload ? [] : await pMap(input.path, match, { concurrency: REQUESTS_AT_ONCE });
    const distinct = new Map(matches.flatMap(({ files }) => inByteOrder(files)).map((file) => [file.path, file]));
    const files = isUpload ? [upload] : [...distinct.values()].map((file) => asInput(input.name, file));
    found.push({ input, matches, files });
  }

  const inputs = found.flatMap(({ files }) => files);
  const warnings: Warning[] = [];
  if (isNew && inputs.length === 0) return { inputs, warnings };
  for (const { input, matches, files } of found) {
    if (input.name !== upload?.name) warnings.push(...(await checkMinFiles(storage, input, matches, files.length)));
  }
  return { inputs, warnings };
}

async function* filesOf(storage: Storage, glob: Glob): AsyncGenerator<PinnedObject> {
  if (glob.literal) {
    const file = await storage.stat(glob.path);
    if (file) yield file;
    return;
  }
  // As in a shell, a wildcard skips local dotfiles unless the pattern has the dot.
  const folderEnd = glob.prefix.lastIndexOf('/');
  const hides = !isS3(glob.path) && !glob.path.includes('/.', folderEnd);
  for await (const file of storage.list(glob.prefix, glob.depth)) {
    if (glob.matches(file.path) && !(hides && file.path.includes('/.', folderEnd))) yield file;
  }
}

function inByteOrder(files: readonly PinnedObject[]): PinnedObject[] {
  return files
    .map((file) => ({ file, bytes: Buffer.from(file.path) }))
    .sort((a, b) => Buffer.compare(a.bytes, b.bytes))
    .map(({ file }) => file);
}

/** Gives a warning for each path that found nothing, where that is no error. */
async function checkMinFiles(storage: Storage, { name, minFiles }: InputOptions, matches: Matches[], taken: number) {
  const about = `input ${quote(name)}`;
  const empty = matches.filter(({ files, old }) => files.length + old === 0);
  const missing = empty.find(({ glob }) => glob.literal);
  if (missing && minFiles > 0)
    throw new Refusal('missing-input', `${about}: ${await explainMissing(storage, missing.glob.path)}`);

  // An incremental input with nothing new does not hold up the others.
  const files = taken || matches.reduce((sum, { old }) => sum + old, 0);
  if (files >= minFiles)
    return empty.map(({ glob }): Warning => ({ code: 'no-match', text: `${about}: no file matches ${glob.path}` }));
  const paths = matches.map(({ glob }) => glob.path).join(', ');
  const counted = files === 0 ? 'no file matches' : `only ${files} ${files === 1 ? 'file matches' : 'files match'}`;
  const hint = matches.some(({ own }) => own > 0)
    ? "others there count as the job's own output, so give output another path or name"
    : 'check the path, or lower minFiles';
  throw new Refusal('missing-input', `${about}: ${counted} ${paths}, and minFiles is ${minFiles}; ${hint}`);
}

async function explainMissing(storage: Storage, path: string): Promise<string> {
  const namesIn = async (folder: string) => {
    const names: string[] = [];
    for await (const file of storage.list(folder, 0)) {
      if (names.push(file.path.slice(folder.length)) === MAX_HINT_CANDIDATES) break;
    }
    return names;
  };
  // Only the hint is lost if a folder may not be listed.
  const folder = path.slice(0, path.lastIndexOf('/') + 1);
  const [within, beside] = await Promise.all([`${path}/`, folder].map((each) => namesIn(each).catch(() => [])));
  if (within?.length) return `${path} is a folder; to read its files, end the path with /* or /*.csv`;
  const near = nearest(path.slice(folder.length), beside ?? []);
  const hint = near ? `did you mean ${quote(near)}?` : 'check the path, or set minFiles: 0 if it may be absent';
  return `there is no file ${path}; ${hint}`;
}
