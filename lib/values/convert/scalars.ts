// One value at a time: the definition of every conversion, which the kernels only speed up.
import { type Column, type ColumnType, isNumeric } from '../../columns/column';
import { JobError, quote } from '../../columns/errors';
import { BadValue } from '../../columns/row-errors';
import type { Value, Vector } from '../../columns/vector';
import { countOfInstant, instantFromCount } from '../dates/epoch';
import { dateHints } from '../dates/hints';
import { dateParser } from '../dates/read';
import { dateWriter } from '../dates/write';
import { ParseFailure } from '../masks/parse';
import { allZeros, type Decimal, decimalText, parseDecimal, toDouble } from '../numbers/decimal';
import { asDouble, asInteger, numberHints, numberParser } from '../numbers/read';
import { round } from '../numbers/rounding';
import { numberLayout, numberWriter, type Shape } from '../numbers/write';
import { booleanParser, booleanWriter } from './booleans';

export function valueAt(vector: Vector, row: number, type: ColumnType): Value | null {
  if (vector.isNull(row)) return null;
  return type === 'date' ? vector.instant(row) : vector.text(row);
}

const aValueOf = (type: ColumnType): string => `${type === 'integer' ? 'an' : 'a'} ${type}`;

/** Reads text under a column's options. Blank text is null, unless the column is a string. */
export function valueReader(column: Column): (text: string) => Value | null {
  const { type } = column;
  if (type === 'string') return (text) => (text === '' ? null : text);
  const parse =
    type === 'date' ? dateParser(column) : type === 'boolean' ? booleanParser(column) : numberParser(column);
  let hintFor: ((text: string) => string | undefined) | undefined;
  return (text) => {
    if (text.trim() === '') return null;
    const value = parse(text);
    if (!(value instanceof ParseFailure)) return value;
    if (value.hint) throw unreadable(text, column, value.cause, value.hint);
    hintFor ??= type === 'date' ? dateHints(column) : numberHints(column);
    const hint = hintFor(text) ?? 'give a format that fits, or list the text under nullIf';
    throw unreadable(text, column, value.cause, hint);
  };
}

function unreadable(text: string, { type, format, epoch }: Column, cause: string | undefined, hint: string): BadValue {
  const form = format ? ` under the mask ${format.map(quote).join(' or ')}` : epoch ? ` under epoch: ${epoch}` : '';
  return new BadValue('bad-value', `${quote(text)} is not ${aValueOf(type)}${form}${cause ? `: ${cause}` : ''}`, hint);
}

/** Writes a value under a column's options. */
export function valueWriter(column: Column, shape?: Shape): (value: Value) => string {
  if (column.type === 'date') {
    const write = dateWriter(column);
    return (value) => write(value as bigint);
  }
  if (column.type === 'string') return String;
  const write =
    column.type === 'boolean'
      ? booleanWriter(column)
      : numberWriter(numberLayout(column, shape), column.type === 'number');
  return (value) => write(value as string);
}

/** From one type to another, neither of them a string. A date counts in `epoch` or milliseconds, and a boolean as 1 or 0. */
export function valueCaster(from: ColumnType, to: Column): (value: Value) => Value {
  if (!isNumeric(from) && !isNumeric(to.type)) {
    throw JobError.at(['type'], 'wrong-type', `${aValueOf(from)} cannot become ${aValueOf(to.type)}`);
  }
  return (value) => {
    const count = typeof value === 'bigint' ? decimalText(countOfInstant(value, to)) : value;
    const text = from === 'boolean' ? (value === 'true' ? '1' : '0') : count;
    const result = cast(parseDecimal(text), from, to);
    if (!(result instanceof ParseFailure)) return result;
    const reason = `${quote(text)} cannot become ${aValueOf(to.type)}: ${result.cause}; ${result.hint}`;
    throw new BadValue('bad-value', reason);
  };
}

function cast(value: Decimal, from: ColumnType, to: Column): Value | ParseFailure {
  const { type, rounding = 'half_even' } = to;
  switch (type) {
    case 'boolean':
      return String(!allZeros(value.whole + value.fraction));
    case 'integer':
      // A large double's shortest text ends in zeros that its value does not have.
      if (from === 'number' && value.fraction === '') return asInteger(parseDecimal(String(BigInt(toDouble(value)))));
      return asInteger(round(value, 0, rounding, from === 'number'));
    case 'number':
      if (from === 'integer' && BigInt(toDouble(value)) !== BigInt(decimalText(value))) {
        return new ParseFailure('a double cannot hold all its digits', 'use type: decimal');
      }
      return asDouble(value);
    case 'date':
      return instantFromCount(value, to);
    default:
      return decimalText(value);
  }
}
