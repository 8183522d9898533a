import type { Column, FormatOptions } from '../../columns/column';
import { quote } from '../../columns/errors';
import type { RowErrors } from '../../columns/row-errors';
import type { Vector } from '../../columns/vector';
import { codePoints, rowsLongerThan, trim } from '../text/text';
import { planConversion } from './conversion';
import type { Convert } from './rows';

/** What an entry with format options does to a column: trim, check `maxLength` and convert. */
export function planField(from: Column, options: FormatOptions): { column: Column; convert: Convert } {
  const { column, convert = (vector) => vector } = planConversion(from, options);
  const { trim: sides = column.trim ?? 'none', maxLength = column.maxLength } = options;
  const tidy: Convert = (text, errors) => {
    const trimmed = trim(text, sides);
    checkMaxLength(trimmed, column.name, maxLength, errors);
    return trimmed;
  };
  if (from.type === 'string') return { column, convert: (vector, errors) => convert(tidy(vector, errors), errors) };
  if (column.type === 'string') return { column, convert: (vector, errors) => tidy(convert(vector, errors), errors) };
  return { column, convert };
}

export function checkMaxLength(text: Vector, column: string, maxLength: number | undefined, errors: RowErrors): void {
  if (maxLength === undefined) return;
  for (const row of rowsLongerThan(text, maxLength)) {
    const value = text.text(row);
    const reason = `${quote(value)} has ${codePoints(value)} characters, and maxLength is ${maxLength}`;
    errors.add(row, { code: 'does-not-fit', column, reason });
  }
}
