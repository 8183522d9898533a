import * as z from 'zod';
import { type Column, TRIMS } from '../columns/column';
import { JobError, planEach, quote, within } from '../columns/errors';
import { columnFinder } from '../columns/names';
import { RowErrors } from '../columns/row-errors';
import { type Value, Vector } from '../columns/vector';
import { readConstantFor } from '../values/convert/constant';
import { columnName, mapOption } from '../values/options/format-options';
import { captureGroups, compilePattern, patternOption } from '../values/text/pattern';
import { trim } from '../values/text/text';
import { requireWithinLimit } from './checks';
import { defineStep, eachBatch } from './step';

const position = z.int().min(0);

const entry = z
  .strictObject({
    name: columnName.describe('The column.'),
    trim: z.enum(TRIMS).optional().describe('The sides to strip white space from.'),
    case: z.enum(['upper', 'lower']).optional().describe('The case to change to, the same in every locale.'),
    substring: z
      .array(position)
      .min(1)
      .max(2)
      .refine(([from = 0, to = from]) => from <= to, { error: 'is [from, to], so to must not be less than from' })
      .optional()
      .describe('`[from, to]` in code points, from 0 and with the end excluded; `[from]` takes the rest.'),
    pattern: patternOption.optional().describe('A regular expression, whose every match is replaced.'),
    with: z.string().optional().describe('What replaces a match: `$1` is a capture group, and `$$` a dollar sign.'),
    map: mapOption(z.string(), z.string().nullable())
      .optional()
      .describe('Whole values, each with its replacement. Other values pass.'),
    ifNull: z.string().optional().describe('The value for a null. Only this works on a column that is not a string.'),
  })
  .superRefine((given, context) => {
    const refuse = (message: string) => context.addIssue({ code: 'custom', message });
    if (given.pattern === undefined && given.with !== undefined) refuse('needs a pattern for with to replace');
    else if (given.pattern !== undefined && given.with === undefined) refuse('needs with; "" removes each match');
    else if (Object.keys(given).length === 1) refuse(`needs any of ${TEXT_KEYS.join(', ')}, ifNull`);
  });

type Entry = z.output<typeof entry>;
type Edit = (text: string) => string;

const TEXT_KEYS = ['trim', 'case', 'substring', 'pattern', 'map'] as const;

/** Refuses a group that does not exist, which JavaScript would leave as text. `$0` becomes JavaScript's `$&`. */
function planReplacement(pattern: string, replacement: string): Edit {
  const { count, names } = captureGroups(pattern);
  const checked = replacement.replace(/\$(\$|0?[1-9]|0|<[^>]*>|['`])/g, (reference, group: string) => {
    if (group === '0') return '$&';
    if (group === "'" || group === '`') return `$${reference}`;
    if (group === '$' || Number(group) <= count || names.includes(group.slice(1, -1))) return reference;
    const message = `the pattern has no capture group ${reference}; add one, or write $$ for a dollar sign`;
    throw JobError.at(['with'], 'invalid-option', message);
  });
  const matches = compilePattern(pattern, 'g');
  return (text) => (text === '' ? text : text.replace(matches, checked));
}

function substring(from: number, to: number | undefined): Edit {
  return (text) => (/[\ud800-\udfff]/.test(text) ? [...text].slice(from, to).join('') : text.slice(from, to));
}

function planEdits(given: Entry): Edit[] {
  const edits: Edit[] = [];
  if (given.case) edits.push(given.case === 'upper' ? (text) => text.toUpperCase() : (text) => text.toLowerCase());
  if (given.substring) edits.push(substring(given.substring[0] ?? 0, given.substring[1]));
  if (given.pattern !== undefined) edits.push(planReplacement(given.pattern, given.with ?? ''));
  if (given.map) {
    const map = new Map(given.map.map(([from, to]) => [from, to ?? '']));
    edits.push((text) => map.get(text) ?? text);
  }
  return edits;
}

function applyEdits(vector: Vector, edits: readonly Edit[]): Vector {
  if (edits.length === 0) return vector;
  const edited = Vector.allocate(vector.heap, vector.rows);
  for (let row = 0; row < vector.rows; row++) {
    const before = vector.text(row);
    let text = before;
    for (const edit of edits) text = edit(text);
    if (text === before) edited.point(row, vector.start(row), vector.markedLength(row));
    else edited.set(row, text);
  }
  return edited;
}

function fillNulls(vector: Vector, value: Value | null): Vector {
  if (value === null) return vector;
  const { heap, rows, cells } = vector;
  const [filler, filled] = [Vector.repeat(heap, 1, value), Vector.allocate(heap, rows)];
  heap.kernels.replaceNulls(cells, cells, rows, filler.start(0), filler.length(0), filled.cells);
  return filled;
}

function planChange(given: Entry, column: Column): (vector: Vector) => Vector {
  const textKey = TEXT_KEYS.find((key) => given[key] !== undefined);
  if (textKey && column.type !== 'string') {
    const hint = 'make it a string with selectValues.meta, or declare its type after this step';
    const message = `works on strings, and ${quote(column.name)} is of type ${column.type}; ${hint}`;
    throw JobError.at([textKey], 'wrong-type', message, column.name);
  }
  const edits = planEdits(given);
  const filler = within(['ifNull'], () => readConstantFor(given.ifNull ?? '', column));
  return (vector) => fillNulls(applyEdits(trim(vector, given.trim ?? 'none'), edits), filler);
}

export const replace = defineStep({
  summary: 'Changes values in place, by `trim`, `case`, `substring`, `pattern`, `map` and `ifNull`, in that order.',
  options: z.array(entry).min(1),
  example: [{ name: 'state', trim: 'both', case: 'upper', map: { NY: 'New York' }, ifNull: 'unknown' }],
  reads: (entries) => entries.map(({ name }) => name),
  distribution: () => ({ kind: 'row' }),
  plan(entries, columns) {
    const find = columnFinder(columns);
    const changes = planEach([], entries, (given) => {
      const { index, column } = find(given.name);
      return { index, name: column.name, grows: given.pattern !== undefined, change: planChange(given, column) };
    });
    return {
      columns,
      start: (context) =>
        eachBatch((batch) => {
          const vectors = [...batch.vectors];
          for (const { index, name, grows, change } of changes) {
            const changed = change(vectors[index] as Vector);
            if (grows) requireWithinLimit(changed, name, batch, new RowErrors(), context);
            vectors[index] = changed;
          }
          return batch.with(vectors);
        }),
    };
  },
});
