// The manifest that an attempt starts with.
import type { Warning } from '../columns/warnings';
import type { RunListing } from '../engine/read/list-inputs';
import type { InputFile } from '../plan/input-file';
import type { Manifest, Warned } from './manifest';

/** What is known of a run before its rows are read. */
export interface RunStart extends Pick<Manifest, 'job' | 'run' | 'trigger' | 'params'>, Warned {
  readonly inputs: readonly InputFile[];
  readonly tables?: readonly InputFile[];
}

/** A manifest's warnings, with more added. */
export function addWarnings({ warnings, warningCodes = [] }: Warned, more: readonly Warning[]): Warned {
  const codes = new Set([...warningCodes, ...more.map(({ code }) => code)]);
  return {
    warnings: [...warnings, ...more.map(({ text }) => text)],
    ...(codes.size > 0 && { warningCodes: [...codes] }),
  };
}

/** The part of a run's start that listing its files gives. */
export const listed = ({ inputs, tables, warnings }: RunListing) => ({
  inputs,
  tables,
  ...addWarnings({ warnings: [] }, warnings),
});

/** Files as a manifest lists them. */
export const withRows = (files: readonly InputFile[], rows: readonly number[] = []) =>
  files.map((file, index) => ({ ...file, rows: rows[index] ?? 0 }));

export function startManifest(start: RunStart, before?: Manifest): Manifest {
  const { job, run, trigger, params, inputs, tables = [], warnings, warningCodes } = start;
  return {
    version: 1,
    job,
    run,
    status: 'running',
    attempt: (before?.attempt ?? 0) + 1,
    startedAt: new Date().toISOString(),
    finishedAt: null,
    trigger,
    params,
    inputs: withRows(inputs),
    ...(tables.length > 0 && { tables: withRows(tables) }),
    columns: [],
    parts: [],
    rows: { read: 0, written: 0, rejected: 0, filtered: 0, skipped: 0 },
    rejects: null,
    warnings,
    warningCodes,
    error: null,
  };
}
