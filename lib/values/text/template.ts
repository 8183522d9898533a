import * as z from 'zod';
import { JobError, quote } from '../../columns/errors';

export interface Placeholder {
  readonly name: string;
  readonly mask?: string;
}

type TemplatePart = { readonly literal: string } | Placeholder;

const TOKEN = /\{\{|\}\}|\{[^{}]*\}|[{}]|[^{}]+/g;

/** Text with `{name}` or `{name:MASK}`; `{{` and `}}` are braces. Throws a `JobError` for a malformed one. */
export function parseTemplate(text: string): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let literal = '';
  for (const [token] of text.matchAll(TOKEN)) {
    if (token === '{') throw malformed(text, 'a { that is never closed; close it, or write {{ for the brace itself');
    if (token === '}') throw malformed(text, 'a } that was never opened; write }} for the brace itself');
    if (token === '{{' || token === '}}') literal += token[0];
    else if (!token.startsWith('{')) literal += token;
    else {
      if (literal) parts.push({ literal });
      parts.push(parsePlaceholder(token.slice(1, -1), text));
      literal = '';
    }
  }
  return literal ? [...parts, { literal }] : parts;
}

function parsePlaceholder(inside: string, text: string): Placeholder {
  const [name = '', ...maskParts] = inside.split(':');
  const mask = maskParts.join(':');
  if (name.trim() === '')
    throw malformed(text, 'braces with no name in them; write {{ and }} for the braces themselves');
  if (maskParts.length === 0) return { name };
  if (mask === '') throw malformed(text, `no mask after the colon of ${quote(name)}; add one, or drop the colon`);
  return { name, mask };
}

const malformed = (text: string, problem: string): JobError =>
  JobError.at([], 'invalid-template', `the template ${quote(text)} has ${problem}`);

export const templateOption = z.string().superRefine((text, context) => {
  try {
    parseTemplate(text);
  } catch (error) {
    context.addIssue({ code: 'custom', message: (error as JobError).message });
  }
});
