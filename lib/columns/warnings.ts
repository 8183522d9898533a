import type { WarningCode } from './codes';

/** A warning lists this many files, and counts the rest. */
const FILES_NAMED = 20;

export interface Warning {
  readonly code: WarningCode;
  readonly text: string;
  /** The input file concerned, if any. */
  readonly path?: string;
}

export interface CountedWarning extends Warning {
  readonly count: number;
}

/** A run's warnings, merged by text so that the list stays short however large the input is. */
export class Warnings {
  private readonly counts = new Map<string, CountedWarning>();
  private readonly files = new Map<string, CountedWarning & { paths: string[] }>();

  /** Adds to a warning about values, which reads "COUNT TEXT". */
  count(code: WarningCode, text: string, count: number): void {
    if (count > 0) this.counts.set(text, { code, text, count: (this.counts.get(text)?.count ?? 0) + count });
  }

  /** For a shard to report, and its coordinator to add up. */
  get counted(): CountedWarning[] {
    return [...this.counts.values()];
  }

  aboutFile(path: string, { code, text }: Warning): void {
    const { paths = [], count = 0 } = this.files.get(text) ?? {};
    if (count < FILES_NAMED) paths.push(path);
    this.files.set(text, { code, text, paths, count: count + 1 });
  }

  list(): Warning[] {
    const aboutFiles = [...this.files.values()].flatMap(({ code, text, paths, count }) => [
      ...paths.map((path) => ({ code, path, text: `${path}: ${text}` })),
      ...(count > paths.length ? [{ code, text: `${count - paths.length} more files: ${text}` }] : []),
    ]);
    // Sorted, because the order in which they arose depends on where batches were cut.
    const counted = this.counted.sort((a, b) => (a.text < b.text ? -1 : 1));
    return [...aboutFiles, ...counted.map(({ code, text, count }) => ({ code, text: `${count} ${text}` }))];
  }
}
