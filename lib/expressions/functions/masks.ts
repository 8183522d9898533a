import { stringColumn } from '../../columns/column';
import { JobError, quote } from '../../columns/errors';
import { planConversion } from '../../values/convert/conversion';
import { timeZoneOption } from '../../values/options/format-options';
import { NUMBER_BYTES } from '../packed-numbers';
import { typed } from '../term';
import { asText, converted, requireConstant, requireNumber, requireType } from '../types';
import { define, type ScalarFunction } from './function';

function reading(type: 'date' | 'decimal'): ScalarFunction['bind'] {
  return ([given, mask, zone], name) => {
    const text = requireType(given, 'string', name);
    const timeZone = zone && requireConstant(zone, `the zone of ${name}`);
    if (timeZone !== undefined && !timeZoneOption.safeParse(timeZone).success) {
      throw JobError.at([], 'invalid-expression', `${quote(timeZone)} is not an IANA time zone, such as Europe/Berlin`);
    }
    const format = [requireConstant(mask, `the mask of ${name}`)];
    const { convert } = planConversion(stringColumn(text.column.name), { type, format, timeZone });
    return converted(text, typed(type, timeZone), convert);
  };
}

export const MASK_FUNCTIONS = [
  define(
    'to_text(value, mask)',
    'A number or a date, written under a mask.',
    ["to_text(1234.5, '#,##0.00')", '1,234.50'],
    ([value, mask], name) => {
      const format = [requireConstant(mask, `the mask of ${name}`)];
      const source = value.column.type === 'date' ? value : requireNumber(value, name);
      return {
        ...asText({ ...source, column: planConversion(source.column, { format }).column }),
        bytes: () => NUMBER_BYTES + 4 * (format[0] as string).length,
      };
    },
  ),
  define(
    'to_date(text, mask[, zone])',
    'Text read as a date under a mask, in UTC unless a zone is given.',
    ["to_date('09/03/2024', 'dd/MM/yyyy')", '2024-03-09'],
    reading('date'),
  ),
  define(
    'to_decimal(text, mask)',
    'Text read as a decimal under a mask.',
    ["to_decimal('(1,234.50)', '#,##0.00;(#,##0.00)')", '-1234.50'],
    reading('decimal'),
  ),
];
