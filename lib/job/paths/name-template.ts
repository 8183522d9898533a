import * as z from 'zod';
import { quote } from '../../columns/errors';
import type { FileFormat } from '../schema/file-formats';

const EXTENSIONS = { csv: 'csv', fixed: 'txt', jsonl: 'jsonl', parquet: 'parquet' };

export function defaultPartName(format: FileFormat, compression: 'none' | 'gzip'): string {
  // Parquet compresses inside the file.
  const packed = compression === 'gzip' && format !== 'parquet';
  return `{run}/part-{part}.${EXTENSIONS[format]}${packed ? '.gz' : ''}`;
}

function nameFaults(name: string, placeholders: readonly string[]): string[] {
  const faults = (name.match(/\{[^{}]*\}|[{}]/g) ?? [])
    .filter((found) => !placeholders.includes(found))
    .map((found) => `${quote(found)} is not one of ${placeholders.join(', ')}; a parameter is written \${name}`);
  const segments = name.split(/[/\\]/);
  if (/^[/\\]/.test(name) || segments.includes('..') || /^[a-z][a-z\d]*:[/\\]/i.test(name)) {
    faults.push(`${quote(name)} leads outside the output's path; give the folder as path, and only the rest here`);
  } else if (segments.includes('') || segments.includes('.') || /\p{Cc}/u.test(name)) {
    faults.push(`${quote(name)} is no file name; remove its control characters, and empty or "." folders`);
  }
  return faults;
}

/** The name of a file below the output's path. */
export const nameOption = (...placeholders: string[]) =>
  z
    .string()
    .min(1)
    .superRefine((name, context) => {
      for (const message of nameFaults(name, placeholders)) context.addIssue({ code: 'custom', message });
    });
