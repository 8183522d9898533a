// A folder exists only for its files: it is made when one needs it, and another process may remove it once empty.
import { mkdirSync, rmdirSync } from 'node:fs';
import { hasCode } from './local-errors';

const TRIES = 20;

export function inFolder<T>(folder: string, create: () => T): T {
  for (let tries = 0; ; tries++) {
    try {
      if (tries > 0) mkdirSync(folder, { recursive: true });
      return create();
    } catch (error) {
      if (!hasCode(error, 'ENOENT') || tries === TRIES) throw error;
    }
  }
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It is in use, or gone.
  }
}
