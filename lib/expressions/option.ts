// An expression is its own kind of option, so that parameters reach it as values and never as part of its text.
import * as z from 'zod';
import { JobError, orJobError, type Problem } from '../columns/errors';
import { checkExpression } from './bind';
import type { ExpressionSource } from './tokens';

/** What the job's reader hands over for an expression that refers to parameters. */
export class WithParameters implements ExpressionSource {
  constructor(
    readonly text: string,
    readonly parameters: NonNullable<ExpressionSource['parameters']>,
  ) {}
}

const carrier = z.instanceof(WithParameters);

export const takesExpression = (forms: readonly unknown[]): boolean => forms.includes(carrier._zod.def);

/** What marks an expression in the JSON Schema. */
export const EXPRESSION_MEDIA_TYPE = 'application/sql';

export const expressionOption = z
  .union([z.string().min(1), carrier])
  .meta({ contentMediaType: EXPRESSION_MEDIA_TYPE })
  .transform((given, context): ExpressionSource => {
    const source = typeof given === 'string' ? { text: given } : { text: given.text, parameters: given.parameters };
    const checked = orJobError(() => checkExpression(source));
    if (!(checked instanceof JobError)) return source;
    const { code, message } = checked.problems[0] as Problem;
    context.addIssue({ code: 'custom', message, params: { code } });
    return z.NEVER;
  });
