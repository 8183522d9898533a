import * as z from 'zod';
import { columnName } from '../../values/options/format-options';
import { patternOption } from '../../values/text/pattern';

const constant = (description: string) => z.string().optional().describe(description);

const comparisons = z.object({
  equals: constant('The value equals this.'),
  notEquals: constant('The value differs from this, or is null.'),
  in: z.array(z.string()).optional().describe('The value equals one of these.'),
  matches: patternOption.optional().describe('A regular expression is found somewhere in the value.'),
  isNull: z.boolean().optional().describe('The value is null; with `false`, it is not.'),
  lessThan: constant('The value is less than this.'),
  atMost: constant('The value is less than this, or equals it.'),
  greaterThan: constant('The value is greater than this.'),
  atLeast: constant('The value is greater than this, or equals it.'),
});

export const COMPARISONS = comparisons.keyof().options;
export type Comparison = (typeof COMPARISONS)[number];

export interface Condition extends z.output<typeof comparisons> {
  field?: string;
  all?: Condition[];
  any?: Condition[];
  not?: Condition;
}

const nested: z.ZodType<Condition, Condition> = z
  .lazy(() => z.strictObject(conditionKeys()).superRefine(requireOneForm))
  .meta({ id: 'condition' });

/** Made afresh for the step and for `nested`, so that a JSON Schema finds its only cycle at `nested`. */
export const conditionKeys = () => ({
  field: columnName.optional().describe('The column to test, compared by its type.'),
  ...comparisons.shape,
  all: z.array(nested).min(1).optional().describe('Every one of these conditions holds.'),
  any: z.array(nested).min(1).optional().describe('At least one of these conditions holds.'),
  not: nested.optional().describe('This condition does not hold.'),
});

export function requireOneForm(given: Condition, context: z.RefinementCtx): void {
  const forms = (['field', 'all', 'any', 'not'] as const).filter((key) => given[key] !== undefined);
  const tests = COMPARISONS.filter((key) => given[key] !== undefined);
  const refuse = (message: string) => context.addIssue({ code: 'custom', message });
  if (forms.length > 1) refuse(`holds both ${forms[0]} and ${forms[1]}; list them as two conditions under all`);
  else if (given.field === undefined && tests.length > 0) refuse(`needs a field for ${tests[0]} to test`);
  else if (forms.length === 0) refuse('needs a field and a comparison, or one of all, any, not');
  else if (given.field !== undefined && tests.length === 0) refuse(`needs one of ${COMPARISONS.join(', ')}`);
}

export function fieldsOf({ field, all, any, not }: Condition): string[] {
  return field === undefined ? (all ?? any ?? [not as Condition]).flatMap(fieldsOf) : [field];
}
