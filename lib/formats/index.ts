import { csvInput } from './csv/read';
import { csvOutput } from './csv/write';
import { fixedOutput } from './fixed/write';
import type { InputFormat } from './input-format';
import type { OutputFormat } from './output-format';

export const FILE_FORMATS = ['csv', 'fixed', 'jsonl', 'parquet'] as const;
export type FileFormat = (typeof FILE_FORMATS)[number];

/** Each format's reader and writer. The rarer ones load on demand. */
export const INPUT_FORMATS: Record<FileFormat, () => Promise<InputFormat>> = {
  csv: async () => csvInput,
  fixed: async () => (await import('./fixed/read')).fixedInput,
  jsonl: async () => (await import('./jsonl/read')).jsonlInput,
  parquet: async () => (await import('./parquet/read')).parquetInput,
};

export const OUTPUT_FORMATS: Record<FileFormat, () => Promise<OutputFormat>> = {
  csv: async () => csvOutput,
  fixed: async () => fixedOutput,
  jsonl: async () => (await import('./jsonl/write')).jsonlOutput,
  parquet: async () => (await import('./parquet/write')).parquetOutput,
};

export function formatOfPath(path: string): FileFormat {
  if (/\.(jsonl|ndjson)(\.gz)?$/i.test(path)) return 'jsonl';
  return /\.parquet$/i.test(path) ? 'parquet' : 'csv';
}
