/** What makes a row a bad row. */
export interface RowError {
  readonly column?: string;
  /** The value, the cause and the likely hint. */
  readonly reason: string;
}

/** The bad rows that one operation finds in one batch. A row keeps its first fault. */
export class RowErrors {
  readonly byRow = new Map<number, RowError>();

  add(row: number, fault: RowError): void {
    if (!this.byRow.has(row)) this.byRow.set(row, fault);
  }
}

/** One value cannot be read, converted or written. The message names the value, the cause and the likely hint. */
export class BadValue extends Error {}
