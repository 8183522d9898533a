// A date as a number: a count of units since 1970, or Excel's count of days.
import type { Column } from '../../columns/column';
import { BadValue } from '../../columns/row-errors';
import { type Parse, ParseFailure } from '../masks/parse';
import {
  allZeros,
  type Decimal,
  decimalText,
  fromUnits,
  parseDecimal,
  shift,
  toDouble,
  withoutTrailingZeros,
} from '../numbers/decimal';
import { numberParser } from '../numbers/read';
import { round } from '../numbers/rounding';
import { DAY, dayOf, instantOf, isInstant, millisOf } from './calendar';
import { utcText } from './iso';
import { skippedTime, TOO_FINE } from './read-mask';
import { Zone } from './zone';

/** How many decimals of each unit a date holds. */
export const EPOCH_DECIMALS = { seconds: 6, milliseconds: 3, microseconds: 0 };

const EXCEL_START = dayOf(1899, 12, 30) * DAY;
/** Excel counts a 29 February 1900 that never was, so programs disagree on the days before this one. */
const FIRST_EXCEL_DAY = 61;

/** With a day to spare, for the zones. A count outside these years is in another unit. */
const inUsualYears = (millis: number): boolean => millis >= dayOf(1, 1, 0) * DAY && millis < dayOf(10_000, 1, 2) * DAY;

const WRONG_UNIT = new ParseFailure('it lies outside the years 1 to 9999', 'check the unit that epoch names');
const TOO_FAR = new ParseFailure('it is too far from 1970', 'set epoch, if it does not count milliseconds');
const BEFORE_EXCEL = new ParseFailure(
  `Excel's days below ${FIRST_EXCEL_DAY} are not reliable dates`,
  'correct it, or list it under nullIf',
);
const SHORTENED = new ParseFailure('a spreadsheet has cut its last digits', 'export the column as whole numbers');

/** With no `epoch`, the number counts milliseconds. */
export function instantFromCount(count: Decimal, column: Column): bigint | ParseFailure {
  const { epoch, lenient } = column;
  if (epoch === 'excel') return instantFromExcel(toDouble(count), column);
  const micros = shift(count, EPOCH_DECIMALS[epoch ?? 'milliseconds']);
  if (!(epoch ? inUsualYears : isInstant)(toDouble(micros) / 1000)) return epoch ? WRONG_UNIT : TOO_FAR;
  if (!lenient && !allZeros(micros.fraction)) return TOO_FINE;
  return BigInt(decimalText(round(micros, 0, 'floor', false)));
}

function instantFromExcel(days: number, { timeZone, lenient }: Column): bigint | ParseFailure {
  if (days < FIRST_EXCEL_DAY) return BEFORE_EXCEL;
  const wall = EXCEL_START + Math.round(days * DAY);
  if (!inUsualYears(wall)) return WRONG_UNIT;
  const zone = Zone.of(timeZone);
  return lenient || !zone.skips(wall, wall % DAY === 0) ? instantOf(zone.instantAt(wall)) : skippedTime(zone);
}

/** Has as many decimals as the instant needs. Throws `BadValue`. */
export function countOfInstant(instant: bigint, { epoch = 'milliseconds', timeZone }: Column): Decimal {
  if (epoch !== 'excel') {
    const count = fromUnits(instant, EPOCH_DECIMALS[epoch]);
    return { ...count, fraction: withoutTrailingZeros(count.fraction) };
  }
  const days = (Zone.of(timeZone).wallAt(millisOf(instant + 500n)) - EXCEL_START) / DAY;
  if (days >= FIRST_EXCEL_DAY) return parseDecimal(String(days));
  const reason = `${utcText(instant)} is before March 1900, where Excel's days are not reliable; give a format instead`;
  throw new BadValue('does-not-fit', reason);
}

export function epochParser(column: Column): Parse<bigint> {
  const { name, decimal, group } = column;
  const parse = numberParser({ name, type: 'decimal', decimal, group });
  return (text) => {
    const count = parse(text);
    if (count instanceof ParseFailure) return count;
    return /\dE\+/.test(text) ? SHORTENED : instantFromCount(parseDecimal(count), column);
  };
}

export function epochWriter(column: Column): (instant: bigint) => string {
  const { epoch, mayRound, decimal = '.' } = column;
  return (instant) => {
    const count = countOfInstant(instant, column);
    if (epoch !== 'excel' || mayRound || instantFromCount(count, column) === instant)
      return decimalText(count).replace('.', () => decimal);
    const cause = "would not read back from Excel's days, which hold neither microseconds nor an offset";
    throw new BadValue('loses-precision', `${utcText(instant)} ${cause}; give a format or an epoch for writing`);
  };
}
