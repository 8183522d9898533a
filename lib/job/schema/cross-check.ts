import * as z from 'zod';
import { type OptionPath, quote } from '../../columns/errors';

export type Report = (path: OptionPath, message: string) => void;

/**
 * A rule over several keys of one object. It runs whenever those keys are valid, whatever is wrong with the others,
 * so that one pass lists every problem.
 */
export function crossCheck<Options, Key extends keyof Options & string>(
  keys: readonly Key[],
  rule: (options: Pick<Options, Key>, report: Report, context: z.RefinementCtx) => void,
): z.core.$ZodCheck<Options> {
  const affectsKeys = ({ code, path = [] }: z.core.$ZodRawIssue) =>
    path.length === 0 ? code === 'invalid_type' : keys.includes(path[0] as Key);
  return z.superRefine<Options>(
    (options, context) =>
      rule(options, (path, message) => context.addIssue({ code: 'custom', path: [...path], message }), context),
    { when: ({ issues }) => !issues.some(affectsKeys) },
  );
}

export function checkDialect({ separator, enclosure }: { separator?: string; enclosure?: string }, report: Report) {
  for (const [key, text] of Object.entries({ separator, enclosure })) {
    if (text && /[\r\n]/.test(text)) report([key], 'holds a line break, which would end the row; choose other text');
  }
  if (separator && enclosure && (separator.includes(enclosure) || enclosure.includes(separator))) {
    report(['separator'], `cannot be told from the enclosure ${quote(enclosure)}; change one, or set enclosure: ""`);
  }
}
