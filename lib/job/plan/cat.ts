// Many files into one stream: which columns it has, and how each file's columns become those.
import { type Column, type ColumnType, isNumeric } from '../../columns/column';
import { DataError, quote } from '../../columns/errors';
import { listNames, NameIndex } from '../../columns/names';
import { planWidening } from '../../values/conversion';
import type { CatOptions } from '../schema';
import { bindingStage } from './binding';
import type { Stage } from './steps';

/** The columns of one or more files, and the path of the first. */
export interface CatSource {
  readonly path: string;
  readonly columns: readonly Column[];
}

interface Merged {
  readonly first: Column;
  /** Its position in each source that has it. */
  readonly indexes: Map<CatSource, number>;
}

/** Returns the stream's columns, and for each source the stage that leads to them. */
export function planCat(sources: readonly CatSource[], options: CatOptions): { columns: Column[]; stages: Stage[] } {
  const all = mergeNames(sources);
  if (options.mode === 'exact') requireSameColumns(sources, all);
  const kept = options.mode === 'intersection' ? commonColumns(sources, all) : all;
  const columns = kept.map((merged) => mergeTypes(merged, options));
  const stages = sources.map((source) => {
    const bound = columns.map((column, position) => {
      const index = kept[position]?.indexes.get(source);
      return {
        index,
        column,
        convert: index === undefined ? undefined : planWidening(source.columns[index] as Column, column),
      };
    });
    return bindingStage(source.columns, bound);
  });
  return { columns, stages };
}

/** Every column in first-seen order. Exact matches are settled first, so that `ID` and `id` in one file stay apart. */
function mergeNames(sources: readonly CatSource[]): Merged[] {
  const all: Merged[] = [];
  for (const source of sources) {
    const known = new NameIndex(all.map(({ first }) => first.name));
    const own = new NameIndex(source.columns.map(({ name }) => name));
    source.columns.forEach((column, index) => {
      const match = all[known.find(column.name) ?? -1];
      const isMutual = match && own.find(match.first.name) === index;
      if (isMutual) match.indexes.set(source, index);
      else all.push({ first: column, indexes: new Map([[source, index]]) });
    });
  }
  return all;
}

function requireSameColumns([first, ...others]: readonly CatSource[], all: readonly Merged[]): void {
  if (!first) return;
  const onlyIn = (source: CatSource, not: CatSource) =>
    all.filter(({ indexes }) => indexes.has(source) && !indexes.has(not)).map((merged) => merged.first.name);
  for (const other of others) {
    const [extra, missing] = [onlyIn(other, first), onlyIn(first, other)];
    if (extra.length + missing.length === 0) continue;
    const differences = [
      extra.length > 0 && `also has ${listNames(extra)}`,
      missing.length > 0 && `lacks ${listNames(missing)}`,
    ];
    const mend = 'set cat.mode to union or intersection, or align the names with aliases';
    throw new DataError(`compared with ${first.path}, it ${differences.filter(Boolean).join(' and ')}; ${mend}`, {
      path: other.path,
    });
  }
}

function commonColumns(sources: readonly CatSource[], all: readonly Merged[]): Merged[] {
  let common = all;
  let previous: CatSource | undefined;
  for (const source of sources) {
    const left = common.filter(({ indexes }) => indexes.has(source));
    if (left.length === 0) {
      const names = listNames(common.map(({ first }) => first.name));
      const reason = `it has none of ${names}, which the files up to ${previous?.path} share, so the intersection is empty; set cat.mode to union`;
      throw new DataError(reason, { path: source.path });
    }
    [common, previous] = [left, source];
  }
  return [...common];
}

function mergeTypes({ first, indexes }: Merged, { typeConversion }: CatOptions): Column {
  const typed = Array.from(indexes, ([source, index]) => ({
    path: source.path,
    type: (source.columns[index] as Column).type,
  }));
  const types = new Set(typed.map(({ type }) => type));
  if (types.size === 1) return first;
  const allNumeric = typed.every(({ type }) => isNumeric(type));
  if (allNumeric && typeConversion !== 'none') return { ...first, type: types.has('decimal') ? 'decimal' : 'number' };
  if (typeConversion === 'unrestricted') return { name: first.name, type: 'string', length: first.length };

  const clashes = (type: ColumnType) =>
    type !== first.type && (typeConversion === 'none' || !isNumeric(type) || !isNumeric(first.type));
  const other = typed.find(({ type }) => clashes(type));
  const mend = `declare one type in both inputs, or set cat.typeConversion to ${allNumeric ? 'numeric' : 'unrestricted'}`;
  throw new DataError(`${quote(first.name)} is ${other?.type} here, but ${first.type} in ${typed[0]?.path}; ${mend}`, {
    path: other?.path,
  });
}
