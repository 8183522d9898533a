import type { Failure, Manifest } from './manifest';

/** A run as events, logs and metrics may tell of it: no cell values, and of bounded size. */
export interface RunSummary {
  readonly job: string;
  readonly run: string;
  readonly status: Manifest['status'];
  readonly attempt: number;
  /** Its path. */
  readonly manifest: string;
  readonly trigger: Manifest['trigger'];
  readonly inputs: number;
  readonly parts: number;
  readonly rows: Manifest['rows'];
  readonly bytes: { readonly read: number; readonly written: number };
  readonly warnings: number;
  readonly durationMs: number;
  readonly failure?: Failure;
}

export const totalBytes = (files: readonly { bytes: number }[]): number =>
  files.reduce((sum, file) => sum + file.bytes, 0);

export function summarise(path: string, manifest: Manifest): RunSummary {
  const { job, run, status, attempt, trigger, inputs, parts, rows, failure, startedAt, finishedAt } = manifest;
  return {
    job,
    run,
    status,
    attempt,
    manifest: path,
    trigger,
    inputs: inputs.length,
    parts: parts.length,
    rows,
    bytes: { read: totalBytes(inputs), written: totalBytes(parts) },
    warnings: manifest.warnings.length,
    durationMs: (finishedAt ? Date.parse(finishedAt) : Date.now()) - Date.parse(startedAt),
    ...(failure && { failure }),
  };
}
