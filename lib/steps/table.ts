// A job's tables as its steps see them: their columns when planning, and their rows when running.
import type { Column } from '../columns/column';
import type { RowStore } from './row-store';

export interface TableColumns {
  readonly name: string;
  readonly columns: readonly Column[];
  /** No file holds anything, so it has no rows, and only the columns that its `fields` declare are known. */
  readonly isBlank: boolean;
}

/** A table, held once for all the steps of a process. */
export interface Table {
  readonly name: string;
  readonly rows: RowStore;
  /** The path of the file that a row's origin names. */
  pathOf(file: number): string;
  /** Counts more memory, or less, against `limits.tableBytes`. Throws a `Refusal` past that. */
  addBytes(bytes: number): void;
}
