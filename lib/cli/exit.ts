import { DataError, JobError } from '../columns/errors';
import { ObjectGoneError, StorageError } from '../storage/storage';
import { complain, note } from './terminal';

export const EXIT = { done: 0, failed: 1, wrongCall: 2 } as const;

/** The call is wrong, or a file that it names is. */
export class UsageError extends Error {}

/** Ctrl-C, or a request to end. */
class Interruption extends Error {
  constructor(readonly exitCode: number) {
    super('interrupted');
  }
}

/** A job's problems, one to a line, under the name of the file that their lines are in. */
export const problemsIn = (file: string, problems: string): UsageError =>
  new UsageError(`${file}\n${problems.replace(/^/gm, '  ')}`);

/** Says what went wrong, and gives the exit code. Only a fault in Catena itself shows its stack. */
export function report(error: unknown): number {
  if (error instanceof Interruption) {
    note('Interrupted.');
    return error.exitCode;
  }
  const wrongCall = error instanceof UsageError || error instanceof JobError;
  if (wrongCall || error instanceof DataError || error instanceof StorageError || error instanceof ObjectGoneError) {
    complain(error.message);
    return wrongCall ? EXIT.wrongCall : EXIT.failed;
  }
  complain(`this is a fault in Catena; please report it\n${error instanceof Error ? error.stack : error}`);
  return EXIT.failed;
}

/** The first signal asks the work to stop and tidy up. A second ends the process at once. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const [signal, exitCode] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 })) {
    process.on(signal, () => {
      if (controller.signal.aborted) process.exit(exitCode);
      controller.abort(new Interruption(exitCode));
    });
  }
  return controller.signal;
}
