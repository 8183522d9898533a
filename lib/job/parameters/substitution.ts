import { JobError, type OptionPath, quote } from '../../columns/errors';
import { nearest } from '../../columns/names';
import type { Json } from '../yaml/tree';

/** Each declared parameter's value, or `undefined` while that is not known. */
export type Scope = ReadonlyMap<string, Json | undefined>;

export interface ParameterUse {
  readonly name: string;
  readonly path: OptionPath;
  /** Its text is read as an expression. */
  readonly isCode?: boolean;
}

const REFERENCE = /\$\$\{|\$\{([^{}]*)\}|\$\{/g;
export const WHOLE_REFERENCE = /^\$\{([^{}]*)\}$/;

/** Text as a job file must spell it, so that no part is taken for a parameter. */
export const escapeParameters = (text: string): string => text.replaceAll('${', () => '$${');
export const unescapeParameters = (text: string): string => text.replaceAll('$${', '${');

export function explainUndeclared(name: string, scope: Scope): string {
  const near = nearest(name, [...scope.keys()]);
  return `there is no parameter ${quote(name)}; ${near ? `did you mean ${quote(near)}?` : 'declare it under params'}`;
}

/**
 * What `text` stands for: a parameter whole, or text with its parameters filled in, a piece at a time.
 * A piece is `undefined` if its parameter has no value yet. Throws a `JobError` for references that are wrong.
 */
export function substitute(
  text: string,
  scope: Scope,
  onUse: (name: string) => void,
  takesLists = false,
): (Json | undefined)[] {
  const whole = WHOLE_REFERENCE.test(text);
  const pieces: (Json | undefined)[] = [];
  const messages = new Set<string>();
  let done = 0;
  for (const { 0: reference, 1: name, index } of text.matchAll(REFERENCE)) {
    if (!whole) pieces.push(text.slice(done, index));
    done = index + reference.length;
    if (reference === '$${') pieces.push('${');
    else if (name === undefined) messages.add('has a ${ that is never closed; close it, or write $${ for that text');
    else if (!scope.has(name)) messages.add(`${explainUndeclared(name, scope)} (for the text \${, write $\${)`);
    else {
      const value = scope.get(name);
      if (!whole && !takesLists && typeof value === 'object') {
        messages.add(`the parameter ${quote(name)} is a list or a map, so it must stand alone, not inside text`);
      }
      onUse(name);
      pieces.push(value);
    }
  }
  if (messages.size > 0)
    throw new JobError([...messages].map((message) => ({ code: 'invalid-parameter', path: [], message })));
  return whole ? pieces : [...pieces, text.slice(done)];
}
