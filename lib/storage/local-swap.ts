// Compare-and-swap for a file, between processes, with no lock that a killed one could leave held.
//
// A writer puts its draft in a folder beside the file, deletes every other draft there, checks the file's tag, and
// renames its draft over the file. Of two writers, the later to start sees the other's draft: either it deletes that
// draft, whose rename then fails, or the rename came first, and its own check fails.
import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, unlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { explained, unlessMissing } from './local-errors';
import { inFolder, removeIfEmpty } from './local-folders';
import type { TaggedText } from './storage';

const tagOf = (text: string) => createHash('sha256').update(text).digest('hex');

export function readTagged(path: string): TaggedText | undefined {
  const text = unlessMissing(() => readFileSync(path, 'utf8'));
  return text === undefined ? undefined : { text, tag: tagOf(text) };
}

export async function swapFile(path: string, text: string, tag: string | undefined): Promise<string | undefined> {
  for (let round = 1; ; round++) {
    const result = explained('write', path, () => trySwap(path, text, tag));
    if (result !== 'evicted') return result === 'written' ? tagOf(text) : undefined;
    await sleep(Math.random() * 5 * round);
  }
}

function trySwap(path: string, text: string, tag: string | undefined): 'written' | 'refused' | 'evicted' {
  const drafts = join(dirname(path), `.${basename(path)}.drafts`);
  const name = randomUUID();
  const draft = join(drafts, name);
  try {
    inFolder(drafts, () => writeFileSync(draft, text, { flush: true }));
    for (const other of unlessMissing(() => readdirSync(drafts)) ?? []) {
      if (other !== name) unlessMissing(() => unlinkSync(join(drafts, other)));
    }
    if (readTagged(path)?.tag !== tag) return 'refused';
    const written = unlessMissing(() => {
      renameSync(draft, path);
      return true;
    });
    return written ? 'written' : 'evicted';
  } finally {
    unlessMissing(() => unlinkSync(draft));
    removeIfEmpty(drafts);
  }
}
