import { type Column, type ColumnType, type FormatOptions, isNumeric } from '../../columns/column';
import { JobError, quote } from '../../columns/errors';
import { parseNumberMask, withoutMask } from '../numbers/mask';
import { formatOptions } from './format-options';

export function without(column: Column, ...keys: Exclude<keyof Column, 'name' | 'type'>[]): Column {
  const rest = { ...column };
  for (const key of keys) delete rest[key];
  return rest;
}

/** The column as `type`, with `options` applied. Any of its old options that contradicts a new one is dropped. */
export function mergeOptions(from: Column, options: FormatOptions, type: ColumnType): Column {
  let kept = from;
  if (type !== from.type && !(isNumeric(type) && isNumeric(from.type)))
    kept = without(kept, 'format', 'mayRound', 'recordOnly', 'joinedAs');
  if (options.decimal !== undefined && options.decimal === from.group) kept = without(kept, 'group');
  if (options.group !== undefined && options.group === from.decimal) kept = without(kept, 'decimal');
  if (isNumeric(type) && showsDecimals(options.format?.[0])) kept = without(kept, 'impliedDecimals');
  if (options.type !== undefined) kept = without(kept, 'json');
  if (type !== 'date' || options.format) kept = without(kept, 'epoch');
  if (options.epoch) kept = without(kept, 'format', 'mayRound');
  // A field entry holds other keys too, and they must not travel with the column.
  const given = Object.entries(options).filter(([key, value]) => key in formatOptions && value !== undefined);
  const forWriting = options.format ? from.type !== 'string' : options.epoch && from.type === 'date' && type === 'date';
  const merged: Column = { ...kept, ...Object.fromEntries(given), ...(forWriting && { mayRound: true }), type };
  if (from.type !== 'string') return from.recordOnly ? withoutOverridden(merged, options) : merged;
  // These were meant for the text at hand, not for what a later mask writes.
  if (type === 'string') return without(merged, 'trim');
  const typed = without(merged, 'trim', 'maxLength');
  if (!isNumeric(type) || !typed.impliedDecimals) return typed;
  return {
    ...typed,
    recordOnly: ['impliedDecimals', 'format', ...(typed.sign === 'overpunch' ? ['sign' as const] : [])],
  };
}

/** The column without the options that only its input record needed, and that the entry does not ask for again. */
export function plainAmount(source: Column, entry: FormatOptions = {}): Column {
  if (!source.recordOnly) return source;
  const { recordOnly = [], impliedDecimals, format, mayRound } = mergeOptions(source, entry, source.type);
  if (recordOnly.includes('impliedDecimals') && impliedDecimals && format && mayRound) {
    const cause = `${quote(source.name)} was read with impliedDecimals, and the mask ${quote(format[0] ?? '')} shows no decimals`;
    const hint = `set impliedDecimals: ${impliedDecimals} beside it to write them with no point, or 0 to round them away`;
    throw JobError.at([], 'invalid-option', `${cause}; ${hint}`, source.name);
  }
  return without(recordOnly.includes('format') ? withoutMask(source) : source, ...recordOnly);
}

/** An option that is given for writing holds in every format. Asking for implied decimals asks for the whole record form. */
function withoutOverridden(column: Column, options: FormatOptions): Column {
  if (options.impliedDecimals) return without(column, 'recordOnly');
  const given = (key: keyof FormatOptions) =>
    options[key] !== undefined || (key === 'format' && options.impliedDecimals === 0);
  return { ...column, recordOnly: column.recordOnly?.filter((key) => !given(key)) };
}

function showsDecimals(source: string | undefined): boolean {
  if (source === undefined) return false;
  const { maxFraction, exponentDigits } = parseNumberMask(source, {});
  return maxFraction > 0 || exponentDigits > 0;
}
