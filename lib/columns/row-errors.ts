import type { ErrorCode } from './codes';

/** What makes a row a bad row. */
export interface RowError {
  readonly code: ErrorCode;
  readonly column?: string;
  /** The value, the cause and a hint at the fix. */
  readonly reason: string;
}

/** The bad rows that one operation finds in one batch. A row keeps its first error. */
export class RowErrors {
  readonly byRow = new Map<number, RowError>();

  add(row: number, error: RowError): void {
    if (!this.byRow.has(row)) this.byRow.set(row, error);
  }
}

/** One value cannot be read, converted or written. */
export class BadValue extends Error {
  constructor(
    readonly code: ErrorCode,
    /** The value, and what is wrong with it. */
    readonly reason: string,
    hint?: string,
  ) {
    super(hint ? `${reason}; ${hint}` : reason);
  }
}
