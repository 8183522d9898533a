import { JobError, quote } from '../../columns/errors';
import { captureGroups, compilePattern, whyNoPattern } from '../../values/text/pattern';
import { rowWise } from '../row-wise';
import { integerTerm, type Term, typed } from '../term';
import { replacedByPattern } from '../text';
import { requireConstant, requireType } from '../types';
import { define } from './function';

const refuse = (message: string) => JobError.at([], 'invalid-expression', message);

/** The pattern with its options as opening flags, and whether they ask for every match. */
function patternOf(term: Term, options: Term | undefined, name: string) {
  const given = requireConstant(term, `the pattern of ${name}`);
  const letters = options ? requireConstant(options, `the options of ${name}`) : '';
  if (!(name === 'regexp_replace' ? /^[cgims]*$/ : /^[cims]*$/).test(letters)) {
    throw refuse(
      `${quote(letters)} are no options of ${name}; it knows i, m, s${name === 'regexp_replace' ? ' and g' : ''}`,
    );
  }
  const [opening = '', own = ''] = /^\(\?([ims]+)\)/.exec(given) ?? [];
  const flags = [...new Set(own + letters.replace(/[cg]/g, ''))].join('');
  const pattern = flags ? `(?${flags})${given.slice(opening.length)}` : given;
  const problem = whyNoPattern(pattern);
  if (problem) throw refuse(`${quote(given)} ${problem}`);
  return { pattern, all: letters.includes('g') };
}

function requireGroup(pattern: string, group: number): number {
  if (group >= 0 && group <= captureGroups(pattern).count) return group;
  throw refuse(`the pattern has no capture group ${group}; put that part of it in parentheses`);
}

/** From SQL's form of a replacement to JavaScript's. */
function replacementFor(pattern: string, given: Term): string {
  const text = requireConstant(given, 'the replacement of regexp_replace');
  if (given.literal?.type === 'text' && /\$\d/.test(text.replace(/\\./gs, ' '))) {
    throw refuse('a capture group is written \\1 here, and $1 would stay as it is; for that text, write \\$1');
  }
  return text.replace(/\\([\d\\$])|\$/g, (_, escaped = '$') => {
    if (!/\d/.test(escaped)) return escaped === '$' ? '$$' : escaped;
    return requireGroup(pattern, Number(escaped)) === 0 ? '$&' : `$0${escaped}`;
  });
}

export function matches(text: Term, pattern: string): Term {
  const compiled = compilePattern(pattern);
  return rowWise(typed('boolean'), [text], { pattern, compute: ([value = '']) => String(compiled.test(value)) });
}

export const PATTERN_FUNCTIONS = [
  define(
    'regexp_matches(text, pattern[, options])',
    'Whether the pattern is found somewhere. The option `i` ignores case.',
    ["regexp_matches('INV-42', '^[A-Z]+-\\d+$')", 'true'],
    ([text, pattern, options], name) =>
      matches(requireType(text, 'string', name), patternOf(pattern, options, name).pattern),
  ),
  define(
    'regexp_extract(text, pattern[, group[, options]])',
    'The first match, or one of its capture groups; empty if there is none.',
    ["regexp_extract('INV-42', '-(\\d+)', 1)", '42'],
    ([text, given, group = integerTerm(0), options], name) => {
      const { pattern } = patternOf(given, options, name);
      const { constant } = requireType(group, 'integer', name);
      if (typeof constant !== 'string') throw refuse(`the group of ${name} must be a number, such as 1`);
      const [compiled, index] = [compilePattern(pattern), requireGroup(pattern, Number(constant))];
      return rowWise(typed('string'), [requireType(text, 'string', name)], {
        pattern,
        compute: ([value = '']) => compiled.exec(value)?.[index] ?? '',
      });
    },
  ),
  define(
    'regexp_replace(text, pattern, replacement[, options])',
    'With the first match replaced, or every one with the option `g`. `\\1` is a capture group.',
    ["regexp_replace('a1b22', '(\\d+)', '<\\1>', 'g')", 'a<1>b<22>'],
    ([text, given, replacement, options], name) => {
      const { pattern, all } = patternOf(given, options, name);
      return replacedByPattern(
        requireType(text, 'string', name),
        pattern,
        all ? 'g' : '',
        replacementFor(pattern, replacement),
      );
    },
  ),
];
