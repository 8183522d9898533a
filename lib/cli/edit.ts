import { once } from 'node:events';
import { startEditor } from '../editor/server';
import { hasCode } from '../storage/local-errors';
import { openStorage } from '../storage/open-storage';
import { EXIT, interruptSignal, report, UsageError } from './exit';
import type { JobFlags } from './job-flags';
import { readCall } from './load-job';
import { note, print } from './terminal';

export interface EditFlags extends JobFlags {
  readonly port?: number;
}

export async function edit(jobPath: string, flags: EditFlags): Promise<number> {
  const { root, given } = readCall(jobPath, flags);
  const { port } = flags;
  const interrupted = once(interruptSignal(), 'abort');
  const options = { jobPath, root, given, port, storage: openStorage(), onFault: report };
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
