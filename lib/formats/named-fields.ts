import type { Column } from '../columns/column';
import { JobError, quote } from '../columns/errors';
import { firstDuplicate } from '../columns/names';
import { type LineField, planFields } from '../values/line/line';
import type { WriteOptions } from './output-format';

/** The fields of a format whose readers find a value by its name. */
export function planNamedFields(columns: readonly Column[], options: WriteOptions): LineField[] {
  const fields = planFields(columns, options.fields, options);
  const twice = firstDuplicate(fields.map(({ column }) => column.name));
  if (twice === undefined) return fields;
  throw JobError.at(
    ['fields'],
    'duplicate-column',
    `lists ${quote(twice)} twice; give the copy its own name with selectValues`,
    twice,
  );
}
