import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startEditor } from '../../lib/editor/server';
import { openStorage } from '../../lib/storage/open-storage';
import { scratch } from '../support/scratch.js';

/** Serves the `job.yaml` among `files` until the test ends. */
export async function openEditor(files, storage = openStorage()) {
  const root = scratch(files);
  const jobPath = join(root, 'job.yaml');
  const { url, close } = await startEditor({
    jobPath,
    root,
    storage,
    given: {},
    withFlags: (file) => file,
    onFault: console.error,
  });
  onTestFinished(close);
  return { root, jobPath, url, ...callerOf(url) };
}

/** Asks what the page would. */
export function callerOf(url) {
  const call = (method, path, body) =>
    fetch(url + path, { method, headers: { origin: new URL(url).origin }, body: body && JSON.stringify(body) });
  const preview = async (text, after) => (await call('POST', 'preview', { text, after })).json();
  return { call, preview };
}
