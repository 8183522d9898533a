import { distance } from 'fastest-levenshtein';
import type { Column } from './column';
import { JobError, quote } from './errors';

const NAMES_SHOWN = 12;

export const looseName = (name: string): string => name.trim().toLowerCase();

/** Looks names up: an exact match, else a unique match ignoring case and surrounding spaces. */
export class NameIndex {
  private readonly exact = new Map<string, number>();
  private readonly loose = new Map<string, number[]>();

  constructor(readonly names: readonly string[]) {
    names.forEach((name, index) => {
      if (!this.exact.has(name)) this.exact.set(name, index);
      const alike = this.loose.get(looseName(name));
      if (alike) alike.push(index);
      else this.loose.set(looseName(name), [index]);
    });
  }

  find(name: string): number | undefined {
    const alike = this.loose.get(looseName(name));
    return this.exact.get(name) ?? (alike?.length === 1 ? alike[0] : undefined);
  }

  /** Why `find` found nothing, with a hint at the fix. */
  explainMissing(name: string): string {
    const alike = this.loose.get(looseName(name))?.map((index) => this.names[index] as string);
    if (alike) return `${quote(name)} could be any of ${listNames(alike)}; spell it exactly`;
    const near = nearest(name, this.names);
    if (near !== undefined) return `there is no column ${quote(name)}; did you mean ${quote(near)}?`;
    return `there is no column ${quote(name)}; the columns are ${listNames(this.names)}`;
  }
}

export interface FoundColumn {
  readonly index: number;
  readonly column: Column;
}

/** A look-up that throws a `JobError` for a name it cannot find. */
export function columnFinder(columns: readonly Column[]): (name: string) => FoundColumn {
  const names = new NameIndex(columns.map((column) => column.name));
  return (name) => {
    const index = names.find(name);
    if (index === undefined) throw JobError.at([], 'unknown-column', names.explainMissing(name), name);
    return { index, column: columns[index] as Column };
  };
}

/** The candidate that `name` is likely a misspelling of. */
export function nearest(name: string, candidates: readonly string[]): string | undefined {
  let best: string | undefined;
  // Two swapped letters are two edits.
  let bestDistance = Math.ceil(name.length / 3) + 1;
  for (const candidate of candidates) {
    const apart = distance(looseName(name), looseName(candidate));
    if (apart < bestDistance) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

export function listNames(names: readonly string[]): string {
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
  return names.slice(0, NAMES_SHOWN).map(quote).join(', ') + more;
}

export function firstDuplicate(names: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(name).size);
}
