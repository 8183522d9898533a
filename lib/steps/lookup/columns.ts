// Finds the columns that a look-up compares and appends.
import { type Column, isNumeric, stringColumn } from '../../columns/column';
import { JobError, planEach, quote, within } from '../../columns/errors';
import { columnFinder, type FoundColumn, NameIndex } from '../../columns/names';
import type { Value } from '../../columns/vector';
import { readConstantFor } from '../../values/convert/constant';
import type { KeyColumn } from '../key-columns';
import type { TableColumns } from '../table';
import type { KeyPair, LookupOptions } from './options';

/** A column of the table, under its name in the row. */
export interface AppendedField extends FoundColumn {
  readonly ifUnmatched: Value | null;
}

interface LookupColumns {
  readonly rowKeys: readonly KeyColumn[];
  readonly tableKeys: readonly KeyColumn[];
  readonly fields: readonly AppendedField[];
}

/** A blank table has no value that could contradict the `assumed` column. */
function findInTable({ name, columns, isBlank }: TableColumns, assumed: Column): FoundColumn {
  const names = new NameIndex(columns.map((column) => column.name));
  const index = names.find(assumed.name);
  if (index !== undefined) return { index, column: columns[index] as Column };
  if (isBlank) return { index: columns.length, column: assumed };
  throw JobError.at([], 'unknown-column', `in the table ${quote(name)}, ${names.explainMissing(assumed.name)}`);
}

function requireComparable(ours: Column, theirs: Column, table: string, isOrdered: boolean): void {
  const refuse = (message: string) => JobError.at([], 'wrong-type', message, ours.name);
  const types = `${quote(ours.name)} has the type ${ours.type}, and ${quote(theirs.name)} in the table ${quote(table)} has the type ${theirs.type}`;
  if (isOrdered && [ours, theirs].some(({ type }) => type !== 'date' && !isNumeric(type)))
    throw refuse(`compares dates or numbers, but ${types}; declare their types under fields`);
  if (ours.type !== theirs.type && !(isNumeric(ours.type) && isNumeric(theirs.type)))
    throw refuse(`${types}; declare one type for both under fields`);
}

function planFields(options: LookupOptions, row: readonly Column[], table: TableColumns, keys: readonly KeyColumn[]) {
  if (options.matched === 'drop') return [];
  if (!options.fields && table.columns.length === 0) {
    const message = `the table ${quote(table.name)} is empty, so its columns are unknown; list those to append under fields`;
    throw JobError.at(['table'], 'no-columns', message);
  }
  const taken = new Set(row.map(({ name }) => name));
  const append = ({ index, column }: FoundColumn, hint: string, name = column.name): FoundColumn => {
    if (taken.has(name))
      throw JobError.at([], 'duplicate-column', `the row has a column ${quote(name)} already; ${hint}`);
    taken.add(name);
    return { index, column: { ...column, name } };
  };
  if (!options.fields) {
    const hint = "list the table's columns to append under fields, and leave this one out or give it a rename";
    return table.columns.flatMap((column, index) =>
      keys.some((key) => key.index === index) ? [] : { ...append({ index, column }, hint), ifUnmatched: null },
    );
  }
  return planEach(['fields'], options.fields, ({ name, rename, default: text }) => {
    const field = append(findInTable(table, stringColumn(name)), 'give this one a rename', rename);
    return { ...field, ifUnmatched: text ? within(['default'], () => readConstantFor(text, field.column)) : null };
  });
}

export function findLookupColumns(options: LookupOptions, row: readonly Column[], table: TableColumns): LookupColumns {
  const { by, asOf = [], ignoreCase } = options;
  const findInRow = columnFinder(row);
  const asKey = (found: FoundColumn): KeyColumn => ({ ...found, name: found.column.name, ignoreCase });
  const findPair = ({ name, inTable }: KeyPair, isOrdered: boolean) => {
    const ours = findInRow(name);
    const theirs = findInTable(table, { ...ours.column, name: inTable });
    requireComparable(ours.column, theirs.column, table.name, isOrdered);
    return { ours: asKey(ours), theirs: asKey(theirs) };
  };
  const keys = [
    ...by.map((pair, at) => within(['by', pair.name === pair.inTable ? at : pair.name], () => findPair(pair, false))),
    ...asOf.map((pair) => within(['asOf', pair.name], () => findPair(pair, true))),
  ];
  const tableKeys = keys.map(({ theirs }) => theirs);
  return { rowKeys: keys.map(({ ours }) => ours), tableKeys, fields: planFields(options, row, table, tableKeys) };
}
