// The library exports these types, so this file imports nothing.

export interface Progress {
  readonly bytesRead: number;
  readonly rowsRead: number;
  readonly parts: number;
}

export interface RowCounts {
  /** Data rows, bad ones included. */
  read: number;
  written: number;
  rejected: number;
  filtered: number;
  /** Empty lines. */
  skipped: number;
}
