import type { Column } from '../columns/column';
import { JobError, quote } from '../columns/errors';
import { firstDuplicate } from '../columns/names';

/** Two columns with one name are an error, wherever a step would make them. */
export function requireDistinctNames(columns: readonly Column[], mend: string): void {
  const twice = firstDuplicate(columns.map((column) => column.name));
  if (twice !== undefined) throw JobError.at([], `two columns would be named ${quote(twice)}; ${mend}`);
}

/** Plans a step that appends `target` and may drop its sources. `kept` picks the columns, or vectors, that stay. */
export function appendColumn(columns: readonly Column[], target: Column, removed: readonly number[]) {
  const dropped = new Set(removed);
  const kept = <T>(items: readonly T[]): T[] => items.filter((_, index) => !dropped.has(index));
  if (kept(columns).some((column) => column.name === target.name)) {
    throw JobError.at(
      ['target'],
      `there is already a column ${quote(target.name)}; choose another name, or remove that one`,
    );
  }
  return { columns: [...kept(columns), target], kept };
}
