// Compare-and-swap for a file, across processes. It takes no lock, which a killed process could leave held.
//
// A writer puts its draft in a folder beside the file, deletes every other draft there, checks the file's tag, and
// renames its draft over the file. Two writers cannot both succeed: either the later one deletes the earlier one's
// draft, so that its rename fails, or that rename came first, and the later one finds a different tag.
import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, unlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { explained, unlessMissing } from './local-errors';
import { inFolder, removeIfEmpty } from './local-folders';
import { retry } from './retry';
import type { TaggedText } from './storage';

const tagOf = (text: string) => createHash('sha256').update(text).digest('hex');

export function readTagged(path: string): TaggedText | undefined {
  const text = unlessMissing(() => readFileSync(path, 'utf8'));
  return text === undefined ? undefined : { text, tag: tagOf(text) };
}

/** Another writer deleted our draft before we could rename it. */
class DraftDeletedError extends Error {}

export function swapFile(path: string, text: string, tag: string | undefined): Promise<string | undefined> {
  const when = (error: unknown) => error instanceof DraftDeletedError;
  return retry(() => explained('write', path, () => trySwap(path, text, tag)), { when, firstPauseMs: 2 });
}

function trySwap(path: string, text: string, tag: string | undefined): string | undefined {
  const drafts = join(dirname(path), `.${basename(path)}.drafts`);
  const name = randomUUID();
  const draft = join(drafts, name);
  try {
    inFolder(drafts, () => writeFileSync(draft, text, { flush: true }));
    for (const other of unlessMissing(() => readdirSync(drafts)) ?? []) {
      if (other !== name) unlessMissing(() => unlinkSync(join(drafts, other)));
    }
    if (readTagged(path)?.tag !== tag) return undefined;
    const written = unlessMissing(() => {
      renameSync(draft, path);
      return true;
    });
    if (!written) throw new DraftDeletedError();
    return tagOf(text);
  } finally {
    unlessMissing(() => unlinkSync(draft));
    removeIfEmpty(drafts);
  }
}
