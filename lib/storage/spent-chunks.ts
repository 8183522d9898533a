// Node puts each chunk of a download in a new buffer, and V8 frees those with a full collection every 10 MB or so.
// Collecting the young generation in time frees them at a fraction of the cost, and keeps memory flat.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const COLLECT_EVERY_BYTES = 8 * 1024 * 1024;

let spentBytes = 0;
let collect: ((options: { type: 'minor' }) => void) | undefined;

export function noteSpent(bytes: number): void {
  spentBytes += bytes;
  if (spentBytes < COLLECT_EVERY_BYTES) return;
  spentBytes = 0;
  if (!collect) setFlagsFromString('--expose-gc');
  collect ??= runInNewContext('gc');
  collect?.({ type: 'minor' });
}
