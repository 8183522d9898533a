// What each Parquet type is as a column, and how its stored values become that column's.
import type { LogicalType, SchemaElement, SchemaTree } from 'hyparquet';
import { parseFloat16 } from 'hyparquet/src/convert.js';
import { BadValue } from '../../columns/row-errors';
import { decimalText, doubleText, fromDigits, MAX_DIGITS } from '../../values/numbers/decimal';
import type { ReadField } from '../input-format';
import { dayDecoder, int96Decoder, timeDecoder, timestampDecoder } from './read-times';
import type { ValueDecoder } from './vectors';

/** What older writers say in place of a logical type. */
const CONVERTED: Partial<Record<string, LogicalType>> = {
  DATE: { type: 'DATE' },
  TIME_MILLIS: { type: 'TIME', unit: 'MILLIS', isAdjustedToUTC: true },
  TIME_MICROS: { type: 'TIME', unit: 'MICROS', isAdjustedToUTC: true },
  TIMESTAMP_MILLIS: { type: 'TIMESTAMP', unit: 'MILLIS', isAdjustedToUTC: true },
  TIMESTAMP_MICROS: { type: 'TIMESTAMP', unit: 'MICROS', isAdjustedToUTC: true },
  UINT_32: { type: 'INTEGER', bitWidth: 32, isSigned: false },
  UINT_64: { type: 'INTEGER', bitWidth: 64, isSigned: false },
  BSON: { type: 'BSON' },
  INTERVAL: { type: 'INTERVAL' },
};

function logicalTypeOf({ logical_type, converted_type, precision = 0, scale = 0 }: SchemaElement) {
  if (logical_type) return logical_type;
  if (converted_type === 'DECIMAL') return { type: converted_type, precision, scale };
  return CONVERTED[converted_type ?? ''];
}

/** For a column that cannot be read, returns what it holds, for the error message. */
export function planDecoder({ element, children }: SchemaTree, field?: ReadField): ValueDecoder | string {
  if (children.length > 0 || element.repetition_type === 'REPEATED') return 'lists, maps or structs';
  if (element.type === 'INT96') return int96Decoder(field);
  const logical = logicalTypeOf(element);
  switch (logical?.type) {
    case 'DECIMAL':
      return Math.abs(logical.scale) <= MAX_DIGITS
        ? decimalDecoder(logical.scale)
        : `decimals of scale ${logical.scale}`;
    case 'DATE':
      return dayDecoder(field);
    case 'TIME':
      return timeDecoder(logical.unit);
    case 'TIMESTAMP':
      return timestampDecoder(logical.unit, logical.isAdjustedToUTC, field);
    case 'UUID':
      return { column: { type: 'string' }, decode: (bytes) => uuidText(bytes as Uint8Array) };
    case 'FLOAT16':
      return { column: { type: 'number' }, decode: (bytes) => finiteText(Number(parseFloat16(bytes as Uint8Array))) };
    case 'BSON':
    case 'INTERVAL':
    case 'GEOMETRY':
    case 'GEOGRAPHY':
      return `${logical.type} values`;
    default:
      return physicalDecoder(element, logical?.type === 'INTEGER' && !logical.isSigned);
  }
}

function physicalDecoder({ type }: SchemaElement, unsigned: boolean): ValueDecoder {
  switch (type) {
    case 'BOOLEAN':
      return { column: { type: 'boolean' }, decode: (bit) => String(bit === 1) };
    case 'INT32':
      return { column: { type: 'integer' }, decode: unsigned ? (word) => String(Number(word) >>> 0) : String };
    case 'INT64':
      if (!unsigned) return { column: { type: 'integer' }, decode: String };
      return {
        column: { type: 'decimal', precision: 0 },
        decode: (word) => String(BigInt.asUintN(64, word as bigint)),
      };
    case 'FLOAT':
      return { column: { type: 'number' }, decode: (float) => finiteText(shortestOfFloat(float as number)) };
    case 'DOUBLE':
      return { column: { type: 'number' }, decode: (double) => finiteText(double as number) };
    default:
      return { column: { type: 'string' } };
  }
}

function decimalDecoder(scale: number): ValueDecoder {
  return {
    column: { type: 'decimal', precision: scale },
    decode(stored) {
      // Each byte holds more than two digits.
      if (stored instanceof Uint8Array && stored.length > MAX_DIGITS / 2) {
        throw new BadValue('bad-value', `a decimal of ${stored.length} bytes has more than ${MAX_DIGITS} digits`);
      }
      const units = String(stored instanceof Uint8Array ? twosComplement(stored) : stored);
      const digits = units.replace('-', '');
      return decimalText(fromDigits(digits !== units, digits, digits.length - scale));
    },
  };
}

const hex = ({ buffer, byteOffset, length }: Uint8Array): string =>
  Buffer.from(buffer, byteOffset, length).toString('hex');

const twosComplement = (bytes: Uint8Array): bigint => BigInt.asIntN(bytes.length * 8, BigInt(`0x0${hex(bytes)}`));

const uuidText = (bytes: Uint8Array): string => hex(bytes).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

function finiteText(double: number): string {
  if (Number.isFinite(double)) return doubleText(double);
  throw new BadValue('bad-value', `${double} is not a finite number; write null in its place, or set onError: reject`);
}

/** The double with the fewest digits that is this float: 0.1, not 0.10000000149011612. */
function shortestOfFloat(float: number): number {
  for (let digits = 6; digits <= 9 && float !== 0; digits++) {
    const short = Number(float.toPrecision(digits));
    if (Math.fround(short) === float) return short;
  }
  return float;
}
