// Folders are made on demand and removed when empty, so one can vanish between making it and using it.
import { mkdirSync, rmdirSync } from 'node:fs';
import { hasCode } from './local-errors';

const MAX_TRIES = 20;

export function inFolder<T>(folder: string, create: () => T): T {
  for (let tries = 0; ; tries++) {
    try {
      if (tries > 0) mkdirSync(folder, { recursive: true });
      return create();
    } catch (error) {
      if (!hasCode(error, 'ENOENT') || tries === MAX_TRIES) throw error;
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
