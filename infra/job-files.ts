import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const JOB_EXTENSION = /\.(ya?ml|json)$/i;
/** Recognises a job file without parsing it, so that a broken job is reported instead of skipped. */
const JOB_KEY = /(^\uFEFF?|["'{,]\s*)(inputs|output|triggers)["']?\s*:/m;
const MAX_JOB_BYTES = 1 << 20;

function entriesOf(folder: string): string[] {
  return readdirSync(folder)
    .filter(
      (name) => !/^[._]|^(node_modules|dist|cdk\.out)$|\.schema\.json$|^(cdk|package|package-lock)\.json$/.test(name),
    )
    .sort()
    .map((name) => join(folder, name));
}

function isJobFile(path: string): boolean {
  if (!JOB_EXTENSION.test(path)) return false;
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MAX_JOB_BYTES) return false;
  // Without its NULs, a job that was saved as UTF-16 is recognised too.
  return JOB_KEY.test(readFileSync(path, 'utf8').replaceAll('\0', ''));
}

/** The job files in `top` and in each folder directly under it, by folder. Deeper folders hold data. */
export function findJobFiles(top: string): Map<string, string[]> {
  const folders = [top, ...entriesOf(top).filter((path) => statSync(path).isDirectory())];
  const found = folders.map((folder) => [folder, entriesOf(folder).filter(isJobFile)] as const);
  return new Map(found.filter(([, files]) => files.length > 0));
}
