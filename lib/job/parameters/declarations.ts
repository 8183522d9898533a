// The two keys of a job file that declare parameters.
import * as z from 'zod';
import { mapOption, timeZoneOption } from '../../values/options/format-options';

const parameterName = z.string().regex(/^[^\s${}=]+$/, {
  error: 'is no name for a parameter; leave out spaces, braces, "$" and "="',
});

export const paramsOption = mapOption(parameterName, z.unknown())
  .prefault({})
  .describe('Each parameter with its default; `null` makes it required. Any option may use it as `${name}`.');

const dateParameter = z.strictObject({
  offset: z
    .string()
    .regex(/^(0|[+-]?\d{1,6}(mo|[smhdwMy])( ?[+-]\d{1,6}(mo|[smhdwMy]))*)$/, {
      error: 'must be like -1d or +2h, with s, m (minutes), h, d, w, mo (months) or y',
    })
    .optional()
    .describe('Moves the time, as in `-1d`: by `s`, `m`, `h`, or by the calendar with `d`, `w`, `mo`, `y`.'),
  format: z.string().min(1).default('yyyy-MM-dd').describe('A Java date mask.'),
  timeZone: timeZoneOption.default('UTC').describe('The zone whose calendar and clock are meant.'),
});

export type DateParameter = z.output<typeof dateParameter>;

export const datesOption = mapOption(parameterName, dateParameter)
  .prefault({})
  .describe("Parameters made from the scheduled time, the upload's time or, for the command, now.");
