// One field of a written line: convert, format, trim, fit to its length. Enclosing is the line's job.
import type { WarningCode } from '../../columns/codes';
import { type Column, type FormatOptions, isNumeric } from '../../columns/column';
import { JobError, quote } from '../../columns/errors';
import type { RowErrors } from '../../columns/row-errors';
import type { Vector } from '../../columns/vector';
import { planConversion, planText } from '../convert/conversion';
import { checkMaxLength } from '../convert/field';
import type { Convert } from '../convert/rows';
import { withoutMask } from '../numbers/mask';
import type { WrittenField } from '../options/line-options';
import { plainAmount, without } from '../options/merge-options';
import type { Charset } from '../text/charset';
import { toBareJson } from '../text/json';
import {
  codePoints,
  cut,
  escapeFormulas,
  type Padding,
  pad,
  replaceNulls,
  rowsLongerThan,
  rowsWithLineBreak,
  trim,
} from '../text/text';

/** The options of a line that bear on each of its fields. */
export interface FieldStyle {
  readonly rightPad?: boolean;
  readonly minimalWidth?: boolean;
  readonly fastDump?: boolean;
  readonly fixedWidth?: boolean;
  readonly nullText?: string;
  readonly escapeFormulas?: boolean;
  /** An amount that was read with implied decimals gets its point, since no layout tells the file's readers of them. */
  readonly plainAmounts?: boolean;
  readonly charset?: Charset;
  /** The field goes into JSON, where a column of JSON text is written bare. */
  readonly inJson?: boolean;
}

export interface WriteContext {
  readonly errors: RowErrors;
  /** Adds to a counted warning. */
  countWarning(code: WarningCode, text: string, count: number): void;
}

export interface FieldWriter {
  /** The column as it is written: the entry's name, type and options over the source's. */
  readonly column: Column;
  /** The length that every value is filled to, if any. */
  readonly width?: number;
  readonly nullText?: string;
  /** The job asked for rounding, so the text may differ from the value. */
  readonly rounds: boolean;
  /** Source values to values of `column`. */
  readonly convert: Convert;
  /** Values of `column` to their text under its mask, before any trimming and fitting. */
  readonly format: Convert;
  /** Source values to the field's final text. */
  write(source: Vector, context: WriteContext): Vector;
}

interface Fit {
  readonly length: number;
  readonly padding?: Padding;
  readonly padsNulls: boolean;
  /** Zero-fills numbers first, so that `padding` fills only the nulls. */
  readonly zeros?: Padding;
  /** Values that are cut are counted in a warning. */
  readonly overflow: 'cut' | 'bad row';
}

export function planFieldWriter(source: Column, entry: WrittenField, style: FieldStyle): FieldWriter {
  const planned = planValues(style.plainAmounts ? plainAmount(source, entry) : without(source, 'recordOnly'), entry);
  const column = plainColumn(planned.column, style);
  // A fixed width counts the sign and the point too, so there the padding adds the leading zeros.
  const digits = style.fixedWidth || style.rightPad ? undefined : entry.length;
  const shape = style.minimalWidth || style.fastDump ? undefined : { digits, decimals: entry.precision };
  const format = planText(column, isNumeric(column.type) ? shape : undefined);
  const fit = style.fixedWidth ? fixedFit(column, entry) : delimitedFit(column, entry, style);
  const sides = style.fastDump ? 'none' : style.minimalWidth ? 'both' : (entry.trim ?? column.trim ?? 'none');
  const nullText = entry.nullText ?? style.nullText;

  function write(sourceValues: Vector, context: WriteContext): Vector {
    const { errors } = context;
    const converted = planned.convert(sourceValues, errors);
    const values = style.inJson && column.json ? toBareJson(converted, column.name, errors) : converted;
    let text = trim(format(values, errors), sides);
    checkMaxLength(text, column.name, entry.maxLength ?? column.maxLength, errors);
    if (style.escapeFormulas && column.type === 'string') text = escapeFormulas(text);
    if (fit?.zeros) text = replaceNulls(pad(text, fit.zeros), '', values);
    if (nullText) text = replaceNulls(text, nullText, values);
    if (fit) text = applyFit(text, fit, column, context);
    if (fit?.padding && !fit.padsNulls && !nullText) text = replaceNulls(text, '', values);
    if (style.fixedWidth) refuseLineBreaks(text, column, errors);
    style.charset?.check(text, column.name, errors);
    return text;
  }

  const rounds = column.format ? column.mayRound === true : shape?.decimals !== undefined;
  const named = { ...column, name: entry.rename ?? column.name };
  return { column: named, width: fit?.padding?.length, nullText, rounds, convert: planned.convert, format, write };
}

/** A `type` converts first, and reads a string with no mask: the entry's other options are for writing. */
function planValues(source: Column, entry: WrittenField): { column: Column; convert: Convert } {
  const { name, nullText, align, fill, truncate, trim, maxLength, ...options } = entry;
  const named = { ...source, name };
  const readsText = source.type === 'string' && options.type !== undefined && options.type !== 'string';
  // A point that is stated for writing also settles what `25.000` means.
  const decimal = options.decimal === '.' ? (source.decimal ?? (source.group ? undefined : '.')) : undefined;
  const reading: FormatOptions = readsText ? { type: options.type, lenient: options.lenient, decimal } : options;
  const { column, convert = (vector) => vector } = planConversion(named, reading);
  return { column: readsText ? planConversion(column, options).column : column, convert };
}

function plainColumn(column: Column, { fastDump, minimalWidth }: FieldStyle): Column {
  if (isNumeric(column.type)) return fastDump || minimalWidth ? withoutMask(column) : column;
  return fastDump ? { ...column, format: undefined } : column;
}

function delimitedFit(column: Column, entry: WrittenField, style: FieldStyle): Fit | undefined {
  const { rightPad, minimalWidth, fastDump } = style;
  const length = rightPad ? column.length : entry.length;
  if (length === undefined || minimalWidth || fastDump) return undefined;
  const padding = { length, fill: ' ', align: 'left' } as const;
  if (rightPad && isNumeric(column.type)) {
    const fillsZeros = entry.length !== undefined && !column.format;
    const zeros = fillsZeros ? ({ length, fill: '0', align: 'right', signFirst: true } as const) : undefined;
    return { length, padding, zeros, padsNulls: true, overflow: 'bad row' };
  }
  // A count that is cut is another date.
  const overflow = column.epoch ? 'bad row' : 'cut';
  if (rightPad) return { length, padding, padsNulls: true, overflow };
  if (column.type === 'string') return { length, padding, padsNulls: false, overflow: 'cut' };
  if (column.type === 'date') return { length, padsNulls: false, overflow };
  return undefined;
}

function fixedFit({ name, type, length, epoch }: Column, entry: WrittenField): Fit {
  if (length === undefined)
    throw JobError.at([], 'invalid-option', `${quote(name)} needs a length, as every field of a fixed file does`, name);
  const { fill = ' ', align = isNumeric(type) ? 'right' : 'left', truncate } = entry;
  const isNumber = isNumeric(type) || epoch !== undefined;
  if (isNumber && /\d/.test(fill) && (fill !== '0' || align === 'left')) {
    const message = `${quote(fill)} on that side would change the number; zeros may fill only with align: right`;
    throw JobError.at(['fill'], 'invalid-option', message);
  }
  if (truncate && type !== 'string')
    throw JobError.at(['truncate'], 'wrong-type', `only a string may be cut, and this is a ${type}`);
  const padding = { length, fill, align, signFirst: isNumber && fill === '0' };
  return { length, padding, padsNulls: true, overflow: truncate ? 'cut' : 'bad row' };
}

function applyFit(text: Vector, { length, padding, overflow }: Fit, column: Column, context: WriteContext): Vector {
  const tooLong = rowsLongerThan(text, length);
  if (overflow === 'bad row') {
    const hint = column.type === 'string' ? 'raise its length, or set truncate: true' : 'raise its length';
    for (const row of tooLong) {
      const value = text.text(row);
      const reason = `${quote(value)} has ${codePoints(value)} characters, and the field holds ${length}; ${hint}`;
      context.errors.add(row, { code: 'does-not-fit', column: column.name, reason });
    }
  } else {
    context.countWarning('value-cut', `value(s) of ${quote(column.name)} cut to length ${length}`, tooLong.length);
  }
  const fitting = tooLong.length > 0 ? cut(text, length) : text;
  return padding ? pad(fitting, padding) : fitting;
}

function refuseLineBreaks(text: Vector, column: Column, errors: RowErrors): void {
  for (const row of rowsWithLineBreak(text)) {
    const reason = `${quote(text.text(row).trimEnd())} holds a line break, which a fixed file cannot; replace it first`;
    errors.add(row, { code: 'line-break', column: column.name, reason });
  }
}
