import * as z from 'zod';

/** Java lets any punctuation be escaped, and a pattern open with flags such as `(?i)`. JavaScript does neither. */
const ESCAPE = /\\(.)/gs;
const NEEDLESSLY_ESCAPED = /[ !"#%&',\-:;<=>@_`~]/;
const OPENING_FLAGS = /^\(\?([ims]+)\)/;

/** A job's regular expression. It works on code points, so it never splits a character. */
export function compilePattern(pattern: string, flags = ''): RegExp {
  const [opening = '', ownFlags = ''] = OPENING_FLAGS.exec(pattern) ?? [];
  const source = pattern
    .slice(opening.length)
    .replace(ESCAPE, (escaped, mark: string) =>
      NEEDLESSLY_ESCAPED.test(mark) ? `\\x${mark.charCodeAt(0).toString(16)}` : escaped,
    );
  return new RegExp(source, `u${ownFlags}${flags}`);
}

/** How many capture groups a pattern has, and the names among them. */
export function captureGroups(pattern: string): { count: number; names: string[] } {
  const match = new RegExp(`|${compilePattern(pattern).source}`, 'u').exec('') as RegExpExecArray;
  return { count: match.length - 1, names: Object.keys(match.groups ?? {}) };
}

export function whyNoPattern(pattern: string): string | undefined {
  try {
    compilePattern(pattern);
    return undefined;
  } catch (error) {
    const cause = (error as Error).message.split(': ').at(-1)?.toLowerCase();
    return `is not a regular expression (${cause}); put \\ before a mark that stands for itself`;
  }
}

export const patternOption = z
  .string()
  .min(1)
  .superRefine((pattern, context) => {
    const message = whyNoPattern(pattern);
    if (message) context.addIssue({ code: 'custom', message });
  });
