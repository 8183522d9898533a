// The Parquet type of each field. It follows from the job alone, so that every part has the same schema.
import type { SchemaElement } from 'hyparquet-writer';
import type { Column } from '../../columns/column';
import { JobError, quote } from '../../columns/errors';
import { BadValue } from '../../columns/row-errors';
import type { Value } from '../../columns/vector';
import { DAY, instantOf, microsOf, millisOf } from '../../values/dates/calendar';
import { utcText } from '../../values/dates/iso';
import { parseDateMask } from '../../values/dates/mask';
import { Zone } from '../../values/dates/zone';
import type { FieldWriter } from '../../values/line/field-writer';
import { allZeros, doubleText, parseDecimal, toDouble } from '../../values/numbers/decimal';
import { numberMasks } from '../../values/numbers/mask';
import { round } from '../../values/numbers/rounding';
import type { WrittenField } from '../../values/options/line-options';

const MAX_DIGITS = 38;
const DIGITS_IN_64_BITS = 18;
/** For a decimal whose scale the job does not give. Spark chooses the same. */
const DEFAULT_SCALE = 18;

export interface ColumnWriter {
  readonly element: Omit<SchemaElement, 'name'>;
  /** Converts a value before it is written to a row. Throws `BadValue`. */
  readonly prepare?: (value: Value) => Value;
  /** From those bytes to what the Parquet writer takes. */
  readonly load: (bytes: Buffer, start: number, end: number) => unknown;
}

const loadInteger: ColumnWriter['load'] = (bytes, start, end) => BigInt(bytes.toString('latin1', start, end));

export function planColumnWriter({ column, rounds }: FieldWriter, entry: WrittenField): ColumnWriter {
  const decimals = rounds && column.type !== 'date' ? (maskDecimals(column) ?? entry.precision) : undefined;
  switch (column.type) {
    case 'string':
      return {
        element: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } },
        load: (bytes, start, end) => new Uint8Array(bytes.buffer, bytes.byteOffset + start, end - start),
      };
    case 'boolean':
      return { element: { type: 'BOOLEAN' }, load: (_, start, end) => end - start === 'true'.length };
    case 'integer':
      return { element: { type: 'INT64' }, load: loadInteger };
    case 'number':
      return doubleWriter(column, decimals);
    case 'decimal':
      return decimalWriter(column, entry, decimals);
    case 'date':
      return showsTime(column) ? timestampWriter(column, entry) : dayWriter(column);
  }
}

/** The most decimals that a value can have in its masks. */
function maskDecimals(column: Column): number | undefined {
  if (!column.format) return undefined;
  const masks = numberMasks(column).slice(0, column.mayRound ? 1 : undefined);
  if (masks.some((mask) => mask.exponentDigits > 0)) return undefined;
  return column.impliedDecimals || Math.max(...masks.map((mask) => mask.maxFraction + mask.scale));
}

function doubleWriter({ rounding = 'half_even' }: Column, decimals: number | undefined): ColumnWriter {
  return {
    element: { type: 'DOUBLE' },
    prepare:
      decimals === undefined
        ? undefined
        : (value) => doubleText(toDouble(round(parseDecimal(value as string), decimals, rounding, true))),
    load: (bytes, start, end) => Number(bytes.toString('latin1', start, end)),
  };
}

function decimalWriter(column: Column, entry: WrittenField, roundsTo: number | undefined): ColumnWriter {
  const { rounding = 'half_even' } = column;
  const scale =
    entry.precision ?? roundsTo ?? column.precision ?? column.impliedDecimals ?? maskDecimals(column) ?? DEFAULT_SCALE;
  const precision = entry.length ?? MAX_DIGITS;
  const type = `DECIMAL(${precision}, ${scale})`;
  if (precision > MAX_DIGITS || precision < Math.max(scale, 1)) {
    const rule = `its length counts all digits, from its precision up to ${MAX_DIGITS}`;
    throw JobError.at([], 'wrong-type', `${quote(column.name)} cannot be a ${type}; ${rule}`, column.name);
  }
  const decimals = entry.precision ?? roundsTo;
  return {
    element: {
      ...(precision > DIGITS_IN_64_BITS ? { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16 } : { type: 'INT64' }),
      converted_type: 'DECIMAL',
      logical_type: { type: 'DECIMAL', precision, scale },
      precision,
      scale,
    },
    prepare(value) {
      const exact = parseDecimal(value as string);
      const { negative, whole, fraction } = decimals === undefined ? exact : round(exact, decimals, rounding, false);
      if (!allZeros(fraction.slice(scale))) {
        const reason = `${value} has more decimals than ${type}; give it a precision in output.fields, which may round`;
        throw new BadValue('loses-precision', reason);
      }
      if (whole.length + scale > precision) {
        const reason = `${value} is too large for ${type}; in output.fields, raise its length or lower its precision`;
        throw new BadValue('does-not-fit', reason);
      }
      return `${negative ? '-' : ''}0${whole}${fraction.slice(0, scale).padEnd(scale, '0')}`;
    },
    load: loadInteger,
  };
}

function showsTime(column: Column): boolean {
  const masks = column.format?.slice(0, column.mayRound ? 1 : undefined);
  return (
    masks?.some((mask) => parseDateMask(mask, column).parts.some(({ letter }) => /[aHkKhmsSzZX]/.test(letter))) ?? true
  );
}

/** In microseconds, or in milliseconds for a `precision` of 3 or less. */
function timestampWriter(column: Column, entry: WrittenField): ColumnWriter {
  const unit = (column.precision ?? 6) > 3 ? 'MICROS' : 'MILLIS';
  const toMillis = (value: Value): bigint => {
    const instant = value as bigint;
    if (entry.precision !== undefined || microsOf(instant) === 0) return BigInt(millisOf(instant));
    const hint = 'give it a precision in output.fields: 6 keeps them, and 3 drops them';
    throw new BadValue('loses-precision', `${utcText(instant)} has digits below a millisecond; ${hint}`);
  };
  return {
    element: {
      type: 'INT64',
      converted_type: `TIMESTAMP_${unit}`,
      logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit },
    },
    prepare: unit === 'MILLIS' ? toMillis : undefined,
    load: (bytes, start) => bytes.readBigInt64LE(start),
  };
}

function dayWriter({ timeZone, mayRound }: Column): ColumnWriter {
  const zone = Zone.of(timeZone);
  return {
    element: { type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } },
    prepare(value) {
      const instant = value as bigint;
      const day = Math.floor(zone.wallAt(millisOf(instant)) / DAY);
      if (mayRound || instantOf(zone.instantAt(day * DAY)) === instant) return BigInt(day);
      const hint = 'give it a format in output.fields, with a time to keep that or with none to drop it';
      const reason = `${utcText(instant)} has a time of day, and its mask makes it a DATE; ${hint}`;
      throw new BadValue('loses-precision', reason);
    },
    load: (bytes, start) => Number(bytes.readBigInt64LE(start)),
  };
}
