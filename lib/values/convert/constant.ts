import type { Column } from '../../columns/column';
import { JobError } from '../../columns/errors';
import { BadValue } from '../../columns/row-errors';
import type { Value } from '../../columns/vector';
import { isoParser } from '../dates/iso';
import { Zone } from '../dates/zone';
import { fits } from '../masks/parse';
import { withKnownDecimalSymbol } from '../numbers/mask';
import { valueReader } from './scalars';

/** The column's type and zone, without its masks and symbols. */
export const unmasked = ({ name, type, timeZone }: Column): Column => ({ name, type, timeZone });

/** Reads a job's own text under the first of `columns` that it fits. Throws a `JobError` if it fits none. */
export function readConstant(text: string, ...columns: Column[]): Value | null {
  let reason = '';
  for (const column of columns) {
    try {
      return valueReader(withKnownDecimalSymbol(column))(text);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      // The hint that follows the cause is for data, not for a job's text.
      reason ||= error.reason;
    }
  }
  const example = columns[0]?.type === 'date' ? '2024-03-09' : columns[0]?.type === 'boolean' ? 'true' : '1234';
  throw JobError.at([], 'bad-value', `${reason}; write it like ${example}`);
}

/** A value to compare with a column's, or to put among them: read with no mask if it can be, else with the column's. */
export function readConstantFor(text: string, column: Column): Value | null {
  const { type, timeZone } = column;
  const readings = [unmasked(column), { ...column, lenient: false }];
  // Under `falseIf: "1"`, a 1 must not be taken for true, nor under `yyyy/dd/MM` 2024/03/09 for a day in March.
  const ownFirst = type === 'boolean' || (type === 'date' && !fits(isoParser(Zone.of(timeZone), false), text.trim()));
  return readConstant(text, ...(ownFirst ? readings.reverse() : readings));
}
