import * as z from 'zod';
import { CODEC_NAMES } from '../../formats/codecs/index';
import { FILE_FORMATS, FORMATS, outputCodec } from '../../formats/index';
import { columnName, lengthOption, oneOrMore } from '../../values/options/format-options';
import { lineOptions, outputField, splitOptions, type WrittenField } from '../../values/options/line-options';
import { requireRoomForRows } from '../../values/split-rule';
import { templateOption } from '../../values/text/template';
import { holds, nameOption, parseName } from '../paths/name-template';
import { checkDialect, crossCheck, type Report } from './cross-check';
import { FIXED, type FormatsOf, ignoredOptions, TABULAR, TEXTUAL } from './file-formats';

export const outputKeys = z.strictObject({
  path: z.string().min(1).describe('The folder or prefix for parts.'),
  manifests: z.string().min(1).default('_manifests').describe('The folder or prefix for manifests and rejects.'),
  name: nameOption('run', 'part', 'job', 'source')
    .optional()
    .describe(
      "Each part's name, with `{run}`, `{part}`, `{job}` and `{source}`; `{run}/part-{part}.EXT` unless given.",
    ),
  onExisting: z
    .enum(['fail', 'replace'])
    .default('fail')
    .describe("For a name without `{run}` that another run holds: `replace` supersedes that run's parts."),
  format: z.enum(FILE_FORMATS).default('csv').describe('The kind of file to write.'),
  compression: z.enum(CODEC_NAMES).default('none').describe('How each part is compressed.'),
  separator: z.string().optional().describe('The text between fields; `,` unless given, and none for `fixed`.'),
  enclosure: z.string().optional().describe('The text around a field that needs it; `"` unless given or `fixed`.'),
  lineEnding: z.enum(['lf', 'crlf']).default('lf').describe('What ends each line.'),
  encoding: z.string().min(1).default('utf-8').describe('The charset. A character outside it is a bad row.'),
  bom: z.boolean().default(false).describe('Starts each part with a byte order mark.'),
  fields: z.array(outputField).min(1).optional().describe('The columns to write, in order; all unless given.'),
  nullText: z.string().optional().describe('The text for a null, in every field that has none of its own.'),
  ...lineOptions,
  header: z.boolean().optional().describe('Writes the column names as the first line of every part; on for `csv`.'),
  ...splitOptions,
  maxBytes: z.int().min(1).optional().describe('No part is larger, all lines included, before compression.'),
  keepTogether: oneOrMore(columnName)
    .optional()
    .describe('Key columns: adjacent rows with equal keys stay in one part.'),
  leader: templateOption.optional().describe('A template for the very first line of every part. It knows `{part}`.'),
  trailer: templateOption
    .optional()
    .describe('A template for the very last line of every part, with `{part}`, `{rows}`, `{lines}`, `{sum(COLUMN)}`.'),
  recordLength: lengthOption
    .min(1)
    .optional()
    .describe('Pads leader and trailer to this many bytes, and fails any other line of another length.'),
  whenEmpty: z.enum(['part', 'none']).default('part').describe('With no rows: one part with no data, or none.'),
  escapeFormulas: z
    .boolean()
    .default(false)
    .describe("Puts `'` before a string or name that a spreadsheet would take for a formula."),
  redshiftManifest: nameOption('run', 'job', 'source')
    .optional()
    .describe('A name, like `name`, for a Redshift `COPY` manifest of the parts.'),
});

type OutputKeys = z.output<typeof outputKeys>;

const FORMATS_OF = {
  separator: [TABULAR],
  enclosure: [TABULAR],
  lineEnding: [TEXTUAL, 'lf'],
  encoding: [TEXTUAL, 'utf-8'],
  bom: [TABULAR, false],
  nullText: [TABULAR],
  forceEnclosure: [TABULAR, false],
  disableEnclosureFix: [TABULAR, false],
  rightPad: [TABULAR, false],
  minimalWidth: [['csv'], false],
  fastDump: [['csv'], false],
  header: [TABULAR, false],
  footer: [TABULAR, false],
  splitCounts: [TEXTUAL, 'rows'],
  endingLine: [TEXTUAL],
  maxBytes: [TEXTUAL],
  leader: [TEXTUAL],
  trailer: [TEXTUAL],
  recordLength: [FIXED],
  escapeFormulas: [TABULAR, false],
} satisfies FormatsOf<OutputKeys>;

const FIELD_FORMATS_OF = {
  align: [FIXED],
  fill: [FIXED],
  truncate: [FIXED, false],
  nullText: [TABULAR],
} satisfies FormatsOf<WrittenField>;

function dialectOf({ format, header, separator, enclosure }: Pick<OutputKeys, 'format'> & Partial<OutputKeys>) {
  const csv = format === 'csv';
  return { header: header ?? csv, separator: separator ?? (csv ? ',' : ''), enclosure: enclosure ?? (csv ? '"' : '') };
}

function checkNames(options: Partial<OutputKeys>, report: Report) {
  const { name, redshiftManifest } = options;
  const splitter = (['splitEvery', 'maxBytes'] as const).find((key) => options[key] !== undefined);
  if (name !== undefined && splitter && !holds(parseName(name), 'part')) {
    report(['name'], `${splitter} makes several parts, which would share this name; add {part} to it`);
  }
  if (name !== undefined && name === redshiftManifest) {
    report(['redshiftManifest'], 'is also the name of the part; choose another');
  }
}

export const output = outputKeys
  .check(
    crossCheck(['format', 'fields'], ({ format, fields = [] }, report) => {
      fields.forEach((field, index) => {
        for (const [key, message] of ignoredOptions<WrittenField>(field, format, FIELD_FORMATS_OF)) {
          report(['fields', index, key], message);
        }
      });
    }),
    crossCheck(['format', 'separator', 'enclosure'], (options, report) => checkDialect(dialectOf(options), report)),
    crossCheck(['name', 'splitEvery', 'maxBytes', 'redshiftManifest'], checkNames),
    crossCheck(['format', 'header', 'footer', 'splitEvery', 'splitCounts'], (options, _, context) =>
      requireRoomForRows({ ...options, ...dialectOf(options) }, context),
    ),
    crossCheck(['format'], (options, report) => {
      for (const [key, message] of ignoredOptions<OutputKeys>(options, options.format, FORMATS_OF))
        report([key], message);
    }),
  )
  .transform((options) => ({
    ...options,
    ...dialectOf(options),
    name: options.name ?? `{run}/part-{part}${FORMATS[options.format].extension}${outputCodec(options).ending}`,
  }));

export type OutputOptions = z.output<typeof output>;
