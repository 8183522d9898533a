// Whole columns from one type to another. Planning throws `JobError`, with paths that start at the field entry.
import { type Column, type ColumnType, type FormatOptions, isNumeric } from '../../columns/column';
import { JobError, quote } from '../../columns/errors';
import { BARE_JSON } from '../../columns/vector';
import { dateReadingKernel, dateWritingKernel } from '../dates/kernel-plan';
import { numberReadingKernel, numberWritingKernel } from '../numbers/kernel-plan';
import { withKnownDecimalSymbol } from '../numbers/mask';
import { keepsDigits, numberLayout, type Shape } from '../numbers/write';
import { mergeOptions, plainAmount, without } from '../options/merge-options';
import { asJsonStrings, checkJson, toBareJson } from '../text/json';
import { booleanReadingKernel, booleanWritingKernel } from './booleans';
import { type Convert, convertRows } from './rows';
import { valueCaster, valueReader, valueWriter } from './scalars';

interface Conversion {
  readonly column: Column;
  /** Unset when the values stay as they are. */
  readonly convert?: Convert;
}

/** What a field entry's format options do to a column. On a string, a mask reads; on any other type, it writes. */
export function planConversion(from: Column, options: FormatOptions): Conversion {
  const { column, convert } = planType(from, options);
  if (!options.json) return { column, convert };
  if (column.type !== 'string') {
    const message = `only a string holds JSON text, and ${quote(from.name)} is of type ${column.type}; remove one`;
    throw JobError.at(['json'], 'wrong-type', message, from.name);
  }
  return { column, convert: (vector, errors) => checkJson(convert?.(vector, errors) ?? vector, from.name, errors) };
}

function planType(from: Column, options: FormatOptions): Conversion {
  const { type = from.type } = options;
  const maskedType = type === 'string' ? from.type : type;
  if (options.format && (maskedType === 'string' || maskedType === 'boolean')) {
    const hint = maskedType === 'string' ? 'give a type too, such as decimal or date' : 'remove it';
    const message = `${quote(from.name)} is a ${maskedType}, which takes no mask; ${hint}`;
    throw JobError.at(['format'], 'wrong-type', message, from.name);
  }
  if (options.epoch) checkEpoch(from, options, maskedType);
  const column = mergeOptions(type === 'string' ? plainAmount(from, options) : from, options, maskedType);
  if (from.type === 'string' && type !== 'string') return { column, convert: planReading(from, column) };
  if (from.type === 'string')
    return { column, convert: options.type || options.json === false ? asJsonStrings : undefined };

  // Planned now even if it is not used yet, so that a bad mask is blamed on the entry that gave it.
  const written = column.type !== 'date' || column.format ? without(column, 'epoch') : column;
  const convert = planWriting(written);
  if (type === 'string') return { column: { ...without(column, 'format', 'epoch', 'mayRound'), type }, convert };
  return { column: written, convert: planWidening(from, column) };
}

/** Between a date and a numeric type, `epoch` converts and a mask writes. Anywhere else both would describe the text. */
function checkEpoch(from: Column, { format }: FormatOptions, type: ColumnType): void {
  if (type !== 'date' && from.type !== 'date') {
    const message = `${quote(from.name)} is not a date; give it type: date, or remove epoch`;
    throw JobError.at(['epoch'], 'wrong-type', message, from.name);
  }
  if (format && type === 'date' && !isNumeric(from.type)) {
    const message =
      'a date is either a number or has a mask; to read one and write the other, give that in output.fields';
    throw JobError.at(['epoch'], 'invalid-option', message, from.name);
  }
}

/** The column that holds the values of all of these. It has the first one's name and options. */
export function commonColumn(columns: readonly Column[]): Column {
  const [first] = columns as [Column];
  const types = columns.map(({ type }) => type);
  if (types.every((type) => type === first.type))
    return columns.every(({ json }) => json) ? first : without(first, 'json');
  if (types.every(isNumeric)) return { ...first, type: types.includes('decimal') ? 'decimal' : 'number' };
  return { name: first.name, type: 'string', length: first.length };
}

/** Brings one file's column to the type that it has in the whole stream. */
export function planWidening(from: Column, to: Column): Convert | undefined {
  if (from.json && !to.json) return (vector, errors) => toBareJson(vector, from.name, errors);
  if (from.type === to.type || (from.type === 'integer' && to.type === 'decimal')) return undefined;
  if (to.type === 'string') return planWriting(plainAmount(from));
  // Widening a number is the same as reading its canonical text as the wider type.
  const asRead = isNumeric(from.type) && (to.type === 'number' || to.type === 'decimal');
  const kernel = asRead ? numberReadingKernel({ name: to.name, type: to.type }) : undefined;
  return convertRows(from, valueCaster(from.type, to), kernel);
}

/** A column's values as text, under its options. */
export function planText(column: Column, shape?: Shape): Convert {
  return planWriting(column, shape) ?? ((vector) => vector);
}

function planReading(from: Column, to: Column): Convert {
  const read = valueReader(to);
  if (to.type === 'boolean' || to.type === 'date') {
    const kernel = to.type === 'date' ? dateReadingKernel(to) : booleanReadingKernel(to);
    return convertRows(from, (text) => read(text as string), kernel);
  }
  const readJsonNumber = valueReader(withKnownDecimalSymbol(to));
  return convertRows(
    from,
    (text, vector, row) => (vector.markedLength(row) & BARE_JSON ? readJsonNumber : read)(text as string),
    numberReadingKernel(to),
  );
}

function planWriting(column: Column, shape?: Shape): Convert | undefined {
  if (column.type === 'date') return convertRows(column, valueWriter(column), dateWritingKernel(column));
  if (column.type === 'boolean' && (column.trueIf || column.falseIf)) {
    return convertRows(column, valueWriter(column), booleanWritingKernel(column));
  }
  if (!isNumeric(column.type)) return undefined;
  const layout = numberLayout(column, shape);
  if (keepsDigits(layout) && (layout.decimal === '.' || column.type === 'integer')) return undefined;
  return convertRows(column, valueWriter(column, shape), numberWritingKernel(layout, column.type === 'number'));
}
