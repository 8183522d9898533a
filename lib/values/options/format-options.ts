import * as z from 'zod';
import { EPOCHS, type FormatOptions, ROUNDINGS, SIGNS, TRIMS, TYPES } from '../../columns/column';

/** Past this a length or a count of decimals is a typo, and padding to it would exhaust memory. */
const MAX_LENGTH = 1 << 20;
const MAX_DECIMALS = 1000;

export const columnName = z.string().min(1);

/** One entry, or a list of them. */
export const oneOrMore = <T extends z.ZodType>(entry: T) =>
  z.union([z.array(entry).min(1), entry.transform((one) => [one])]);

/** A field entry: a name, or an object with `name` and these optional keys. */
export function fieldEntry<Shape extends z.ZodRawShape>(shape: Shape) {
  const entry = z.strictObject({ name: columnName.describe('The column.'), ...shape });
  return z.union([entry, columnName.transform((name) => entry.parse({ name }))]);
}

export const lengthOption = z.int().min(0).max(MAX_LENGTH);
const precisionOption = z.int().min(0).max(MAX_DECIMALS);

function accepts(construct: () => unknown): boolean {
  try {
    construct();
    return true;
  } catch {
    return false;
  }
}

export const timeZoneOption = z
  .string()
  .refine((timeZone) => timeZone === 'UTC' || accepts(() => new Intl.DateTimeFormat('en-US', { timeZone })), {
    error: 'is not an IANA time zone, such as Europe/Berlin',
  });

const isKnownLocale = (locale: string): boolean =>
  accepts(() => new Intl.Locale(locale)) && Intl.DateTimeFormat.supportedLocalesOf(locale).length > 0;

/** Pentaho and Hop write `de_DE`. */
const localeOption = z
  .string()
  .overwrite((locale) => locale.replaceAll('_', '-'))
  .refine((locale) => locale === 'en-US' || isKnownLocale(locale), { error: 'is not a known locale, such as de-DE' });

const booleanTexts = oneOrMore(z.string().regex(/\S/, { error: 'must not be blank, since a blank field is null' }));

/** The schema of `FormatOptions`, to spread into a field entry. */
export const formatOptions = {
  type: z.enum(TYPES).optional().describe('The type to convert to. A text column is a string until declared.'),
  format: oneOrMore(z.string().min(1))
    .optional()
    .describe('A Java number or date mask, or a list: the first that fits reads, the first in the list writes.'),
  length: lengthOption.optional().describe('The length, in code points.'),
  precision: precisionOption
    .optional()
    .describe('The number of decimals. With 3, a Parquet timestamp is in milliseconds.'),
  decimal: z.string().min(1).optional().describe('The decimal symbol in the text; `.` unless given.'),
  group: z.string().optional().describe('The group symbol in the text; `,` unless given.'),
  currency: z.string().optional().describe('What `¤` in a mask stands for; `$` unless given.'),
  impliedDecimals: precisionOption
    .optional()
    .describe('The last digits that are decimals, with no symbol before them.'),
  rounding: z.enum(ROUNDINGS).optional().describe('How to round where the job asks for it; `half_even` unless given.'),
  locale: localeOption.optional().describe('The language of month and day names; `en-US` unless given.'),
  timeZone: timeZoneOption.optional().describe('The zone of dates with no offset in their text; `UTC` unless given.'),
  lenient: z
    .boolean()
    .optional()
    .describe('Reads as Java does: a leading number, dates rolled over, the rest ignored.'),
  trim: z.enum(TRIMS).optional().describe('The sides to strip white space from.'),
  maxLength: z.int().min(1).optional().describe('Longer text is a bad row.'),
  sign: z
    .enum(SIGNS)
    .optional()
    .describe("Where a number's sign stands: `-12` (`leading`, unless given), `12-` or, in its last digit, `1K`."),
  trueIf: booleanTexts
    .optional()
    .describe('The texts for true, in any case, in place of the usual ones. The first writes.'),
  falseIf: booleanTexts.optional().describe('The texts for false, likewise.'),
  json: z.boolean().optional().describe('The text is JSON: it is checked, and JSON output writes it with no quotes.'),
  epoch: z
    .enum(EPOCHS)
    .optional()
    .describe("Reads and writes a date as a number: of these units since 1970, or of Excel's days."),
} satisfies Record<keyof FormatOptions, z.ZodType>;

const isPlainObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Map);

/**
 * A map whose keys the user chooses, parsed to its `[key, value]` entries.
 * An object would not do: it moves a key such as `2` to the front, and loses `__proto__`.
 */
export const mapOption = <Value extends z.ZodType>(key: z.ZodString, value: Value) =>
  z
    .preprocess((given) => (isPlainObject(given) ? new Map(Object.entries(given)) : given), z.map(key, value))
    .transform((map) => [...map]);
