import type { Manifest } from './manifest';

/** A run, for events, logs and metrics: no cell values, and of bounded size. */
export interface RunSummary
  extends Readonly<Pick<Manifest, 'job' | 'run' | 'status' | 'attempt' | 'trigger' | 'rows' | 'failure'>> {
  /** Its path. */
  readonly manifest: string;
  readonly inputs: number;
  readonly parts: number;
  readonly bytes: { readonly read: number; readonly written: number };
  readonly warnings: number;
  readonly durationMs: number;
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
