/** A warning about many files names this many. */
const FILES_NAMED = 20;

/** A run's warnings. However many rows and files it has, they stay few. */
export class Warnings {
  readonly counts = new Map<string, number>();
  private readonly files = new Map<string, { paths: string[]; count: number }>();

  count(text: string, count: number): void {
    if (count > 0) this.counts.set(text, (this.counts.get(text) ?? 0) + count);
  }

  aboutFile(path: string, text: string): void {
    const entry = this.files.get(text) ?? { paths: [], count: 0 };
    if (entry.count++ < FILES_NAMED) entry.paths.push(path);
    this.files.set(text, entry);
  }

  list(): string[] {
    const aboutFiles = [...this.files].flatMap(([text, { paths, count }]) => [
      ...paths.map((path) => `${path}: ${text}`),
      ...(count > paths.length ? [`${count - paths.length} more files: ${text}`] : []),
    ]);
    // Which count came first depends on where the batches were cut.
    const counted = [...this.counts].sort(([a], [b]) => (a < b ? -1 : 1));
    return [...aboutFiles, ...counted.map(([text, count]) => `${count} ${text}`)];
  }
}
