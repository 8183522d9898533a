// The library's public types. They import nothing, so their declarations need no other package.

type Options = Readonly<Record<string, unknown>>;

/** What a job file holds. Every option is checked when the job starts. */
export interface JobDefinition {
  readonly version?: 1;
  readonly name: string;
  readonly params?: Options;
  readonly dates?: Readonly<Record<string, Options>>;
  readonly inputs: Readonly<Record<string, Options & { readonly path: string | readonly string[] }>>;
  readonly cat?: Options;
  readonly steps?: readonly Options[] | string;
  readonly output: Options & { readonly path: string };
  readonly onError?: string;
  readonly maxRejects?: number | string;
  readonly triggers?: Options;
  readonly limits?: Options;
}

export interface JobOptions {
  /** Where relative paths start: a folder or `s3://bucket/prefix`. The job file's folder, or the current one. */
  readonly root?: string;
  /** Values for the job's parameters. */
  readonly params?: Options;
  /** Stops the job, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

export interface Progress {
  readonly bytesRead: number;
  readonly rowsRead: number;
  readonly parts: number;
}

export interface RunOptions extends JobOptions {
  /** Makes a new run, even if the same one is done. */
  readonly force?: boolean;
  readonly onProgress?: (progress: Progress, inputBytes: number) => void;
}

export interface RowCounts {
  /** Data rows, bad ones included. */
  readonly read: number;
  readonly written: number;
  readonly rejected: number;
  readonly filtered: number;
  /** Empty lines. */
  readonly skipped: number;
}

export interface OutputColumn {
  readonly name: string;
  readonly type: string;
  readonly length?: number;
  readonly precision?: number;
}

/** The record of a run. Its paths are absolute, or `s3://` URLs. */
export interface Manifest {
  readonly version: 1;
  readonly job: string;
  readonly run: string;
  readonly status: 'running' | 'publishing' | 'succeeded' | 'failed' | 'skipped';
  readonly attempt: number;
  readonly startedAt: string;
  readonly finishedAt: string | null;
  readonly params: Options;
  readonly inputs: readonly {
    readonly name: string;
    readonly path: string;
    readonly version: string;
    readonly bytes: number;
    readonly rows: number;
  }[];
  readonly columns: readonly OutputColumn[];
  readonly parts: readonly {
    readonly path: string;
    readonly rows: number;
    readonly bytes: number;
    readonly crc32: string;
  }[];
  readonly rows: RowCounts;
  /** The path of the rejects file. */
  readonly rejects: string | null;
  readonly warnings: readonly string[];
  readonly error: string | null;
}

export interface RunResult {
  readonly manifest: Manifest;
  readonly manifestPath: string;
  /** An earlier call did this very run, so nothing was written. */
  readonly doneBefore: boolean;
}

export interface Reject {
  readonly path: string;
  readonly line: number;
  readonly column: string | null;
  readonly reason: string;
  readonly record: string;
}

export interface StreamSummary {
  readonly rows: RowCounts;
  readonly columns: readonly OutputColumn[];
  readonly warnings: readonly string[];
  /** The bad rows, under `onError: reject`. */
  readonly rejects: readonly Reject[];
}

export interface JobStream extends AsyncIterable<Uint8Array> {
  /** Set once the last byte has been taken. */
  readonly summary: StreamSummary | undefined;
}

export class CatenaError extends Error {
  override readonly name = 'CatenaError';
  /** That of the failed run, if it came so far. */
  readonly manifest: Manifest | undefined;

  constructor(
    /** What is to blame. Only after a fault of `storage` is the same call worth repeating. */
    readonly kind: 'job' | 'data' | 'storage',
    message: string,
    { manifest, cause }: { manifest?: Manifest; cause?: unknown } = {},
  ) {
    super(message, { cause });
    this.manifest = manifest;
  }
}
