/** What makes a row a bad row. */
export interface Fault {
  readonly column?: string;
  /** The value, the cause and the likely mend. */
  readonly reason: string;
}

/** The bad rows that one operation finds in one batch. A row keeps its first fault. */
export class Faults {
  readonly byRow = new Map<number, Fault>();

  add(row: number, fault: Fault): void {
    if (!this.byRow.has(row)) this.byRow.set(row, fault);
  }
}

/** One value cannot be read, converted or written. The message names the value, the cause and the likely mend. */
export class BadValue extends Error {}
