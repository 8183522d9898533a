// An input whose file does not exist yet is assumed to have its `fields`, and whatever else the job asks of it.
import { stringColumn } from '../../columns/column';
import { quote } from '../../columns/errors';
import { nearest } from '../../columns/names';
import type { InputOptions } from '../../job/schema/job';
import { leaderColumns } from '../../plan/binding';
import type { Inspected } from '../../plan/input-file';

/** Stands for the columns that the job does not name. */
export const OTHER_COLUMNS = '(other columns)';

export const standInPath = ({ name }: InputOptions): string => `the input ${quote(name)}`;

export const takesOtherColumns = ({ header, format, unknownColumns }: InputOptions): boolean =>
  (format === 'jsonl' || (header ?? format !== 'fixed')) && (unknownColumns === 'pass' || unknownColumns === 'warn');

export function standIn(input: InputOptions, wanted: readonly string[]): Inspected {
  const fromLeader = new Set(leaderColumns(input).map(({ name }) => name));
  const others = takesOtherColumns(input) ? [...wanted, OTHER_COLUMNS] : [];
  const names = new Set([...input.fields.map(({ name }) => name), ...others]);
  const columns = [...names].filter((name) => !fromLeader.has(name)).map(stringColumn);
  const file = { name: input.name, path: standInPath(input), version: '', bytes: 0 };
  return { file, notes: [], inspection: { columns, layout: undefined } };
}

export function likelyTypos(wanted: readonly string[], absent: readonly InputOptions[]): string[] {
  const declared = absent.flatMap(({ fields }) => fields.map(({ name }) => name));
  return wanted.flatMap((name) => {
    const near = nearest(name, declared);
    return near === undefined ? [] : [`${quote(name)} is not among the fields; did you mean ${quote(near)}?`];
  });
}
