import { getSystemErrorMap } from 'node:util';
import { StorageError } from './storage';

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  codes.includes((error as NodeJS.ErrnoException).code ?? '');

/** Runs `call`, and turns a failure of the file system into a `StorageError`. */
export function explained<T>(action: string, path: string, call: () => T): T {
  try {
    return call();
  } catch (cause) {
    const reason = getSystemErrorMap().get((cause as NodeJS.ErrnoException).errno ?? 0)?.[1];
    if (reason === undefined) throw cause;
    const blocked = hasCode(cause, 'ENOTDIR', 'EEXIST');
    throw new StorageError(action, path, blocked ? 'a file is where one of its folders should be' : reason, { cause });
  }
}

export function unlessMissing<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}
