import { once } from 'node:events';
import { JobError } from '../columns/errors';
import { startEditor } from '../editor/server';
import { type JobFile, parseJobFile } from '../job/job-file';
import { hasCode } from '../storage/local-errors';
import { openStorage } from '../storage/open-storage';
import { EXIT, interruptSignal, reportError, UsageError } from './exit';
import { type JobFlags, withPaths } from './job-flags';
import { inFile, readRootAndParams, readText } from './load-job';
import { note, print } from './terminal';

export interface EditFlags extends JobFlags {
  readonly port?: number;
}

export async function edit(jobPath: string, flags: EditFlags): Promise<number> {
  const { root, given } = readRootAndParams(jobPath, flags);
  inFile(jobPath, () => checkArguments(jobPath, root, flags));
  const withFlags = (file: JobFile) => {
    try {
      return withPaths(file, root, flags);
    } catch (error) {
      // The page may have renamed the input that a flag names.
      throw error instanceof UsageError ? JobError.at(['inputs'], 'invalid-option', error.message) : error;
    }
  };
  const { port } = flags;
  const interrupted = once(interruptSignal(), 'abort');
  const options = { jobPath, root, given, withFlags, port, storage: openStorage(), onFault: reportError };
  const editor = await startEditor(options).catch((error) => {
    if (!hasCode(error, 'EADDRINUSE', 'EACCES', 'ERR_SOCKET_BAD_PORT')) throw error;
    throw new UsageError(`--port: ${port} is taken or not allowed; choose another, or leave the flag out`);
  });
  note(`Open this address to edit ${jobPath}. Ctrl-C ends the editor.`);
  print(editor.url);
  await interrupted;
  await editor.close();
  return EXIT.done;
}

/** A mistake on a line of the job is allowed through, since the editor is the place to fix it. */
function checkArguments(jobPath: string, root: string, flags: JobFlags): void {
  try {
    withPaths(parseJobFile(readText(jobPath, 'job file')), root, flags);
  } catch (error) {
    if (!(error instanceof JobError && error.problems.every(({ line }) => line !== undefined))) throw error;
  }
}
