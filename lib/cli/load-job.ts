// From a command's flags to a job that is ready to run.
import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative } from 'node:path';
import { JobError, quote } from '../columns/errors';
import { listNames } from '../columns/names';
import { type GivenParameters, type JobFile, parseJobFile, parseParameterFile } from '../job/job-file';
import { isS3, resolvePath } from '../job/paths/paths';
import { type ResolvedJob, resolveJob } from '../job/resolved-job';
import { fromJson, type Json, MAX_FILE_BYTES, type MapNode } from '../job/yaml/tree';
import { explained } from '../storage/local-errors';
import { StorageError } from '../storage/storage';
import { problemsIn, UsageError } from './exit';
import type { JobFlags } from './job-flags';

export interface JobCall {
  /** With the paths of `--input` and `--output` in place of its own. */
  readonly file: JobFile;
  readonly root: string;
  readonly given: GivenParameters;
}

/** Runs `read`, and turns its `JobError` into one that names the file. */
export function inFile<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof JobError ? problemsIn(path, error.message) : error;
  }
}

export function loadJob(jobPath: string, flags: JobFlags): ResolvedJob {
  const { file, root, given } = readCall(jobPath, flags);
  return inFile(jobPath, () => resolveJob(file, root, { ...given, now: new Date() }));
}

export function readCall(jobPath: string, flags: JobFlags): JobCall {
  const { root, given } = readSetting(jobPath, flags);
  const file = inFile(jobPath, () => parseJobFile(readText(jobPath, 'job file')));
  return { file: withPaths(file, root, flags), root, given };
}

export function readSetting(jobPath: string, flags: JobFlags): Omit<JobCall, 'file'> {
  const root = resolvePath(process.cwd(), checkedPlace('--root', flags.root) ?? dirname(jobPath));
  if (!isS3(root) && flags.root !== undefined && !statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`--root: there is no folder ${root}`);
  }
  const { params } = flags;
  const given = {
    values: params === undefined ? {} : inFile(params, () => parseParameterFile(readText(params, 'parameter file'))),
    texts: Object.fromEntries((flags.param ?? []).map((pair) => splitPair('--param', pair, 'region=eu'))),
  };
  return { root, given };
}

/** Reads no more than is needed to refuse a file that is too large. It may be a pipe. */
export function readText(path: string, kind: string): string {
  if (isS3(path)) throw new UsageError(`the ${kind} must be on this machine; --root ${dirname(path)} runs it on S3`);
  const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES + 1);
  let length = 0;
  try {
    explained(`read the ${kind}`, path, () => {
      const descriptor = openSync(path, 'r');
      for (let read = 1; read > 0; length += read)
        read = readSync(descriptor, buffer, length, buffer.length - length, null);
      closeSync(descriptor);
    });
  } catch (error) {
    throw error instanceof StorageError ? new UsageError(error.message) : error;
  }
  const bytes = buffer.subarray(0, length);
  if (length <= MAX_FILE_BYTES && !isUtf8(bytes)) throw new UsageError(`${path} is not UTF-8 text; save it as UTF-8`);
  return bytes.toString();
}

function splitPair(flag: string, pair: string, example: string): [string, string] {
  const at = pair.indexOf('=');
  if (at < 1) throw new UsageError(`${flag} takes a name and a value, as in ${flag} ${example}, not ${quote(pair)}`);
  return [pair.slice(0, at), pair.slice(at + 1)];
}

function checkedPlace<T extends string | undefined>(flag: string, path: T): T {
  if (path === '') throw new UsageError(`${flag} is given an empty path`);
  if (path !== undefined && /^\w{2,}:\/\//.test(path) && !/^s3:\/\/[^/]/.test(path)) {
    throw new UsageError(`${flag} takes a local path or s3://bucket/prefix, not ${quote(path)}`);
  }
  return path;
}

export function withPaths(file: JobFile, root: string, flags: JobFlags): JobFile {
  const job = file.root;
  // A path typed at a prompt starts at the current folder, unless the call names a root.
  const fromRoot = (flag: string, path: string) => {
    const asTyped = isS3(checkedPlace(flag, path)) || flags.root !== undefined || isAbsolute(path);
    return (asTyped ? path : relative(root, path) || '.').replaceAll('${', () => '$${');
  };
  const inputs = new Map<string, string[]>();
  for (const pair of flags.input ?? []) {
    const [name, path] = splitPair('--input', pair, 'orders=orders.csv');
    inputs.set(name, [...(inputs.get(name) ?? []), fromRoot('--input', path)]);
  }

  let changed = job;
  const declared = job.entries.get('inputs');
  for (const [name, paths] of inputs) {
    if (declared?.kind !== 'map' || !declared.entries.has(name)) {
      const names =
        declared?.kind === 'map' ? `its inputs are ${listNames([...declared.entries.keys()])}` : 'it lists none';
      throw new UsageError(`--input: the job has no input ${quote(name)}; ${names}`);
    }
    changed = withOption(changed, ['inputs', name, 'path'], paths);
  }
  // Nothing is stored for "-", but the job's own output is still no input.
  const output = job.entries.get('output');
  const hasPath = output !== undefined && (output.kind !== 'map' || output.entries.has('path'));
  if (flags.output !== undefined && !(flags.output === '-' && hasPath)) {
    changed = withOption(changed, ['output', 'path'], fromRoot('--output', flags.output));
  }
  return { ...file, root: changed };
}

function withOption(node: MapNode, [key = '', ...rest]: readonly string[], value: Json): MapNode {
  const child = node.entries.get(key) ?? fromJson({});
  if (rest.length > 0 && child.kind !== 'map') {
    throw new UsageError(`a flag cannot change the path of ${quote(key)}, which the job does not write out as a map`);
  }
  const changed = child.kind === 'map' && rest.length > 0 ? withOption(child, rest, value) : fromJson(value);
  return { ...node, entries: new Map(node.entries).set(key, changed) };
}
