import type * as z from 'zod';
import type { ErrorCode } from '../../columns/codes';
import type { OptionPath, Problem } from '../../columns/errors';

type Issue = z.core.$ZodRawIssue;

const count = (amount: number | bigint, one: string, many: string) => `${amount} ${amount === 1 ? one : many}`;

function bound(word: string, limit: number | bigint, { origin, input }: Issue): string {
  if (origin === 'string') return `must have ${word} ${count(limit, 'character', 'characters')}`;
  if (origin === 'array') return `must have ${word} ${count(limit, 'entry', 'entries')}`;
  return `must be ${word} ${limit}, not ${input}`;
}

/** Plain words for an issue whose schema has no message of its own. */
export function describeIssue(issue: Issue): string {
  if (issue.input === undefined) return 'is missing; add it';
  switch (issue.code) {
    case 'too_small':
      if (issue.input === '') return 'must not be empty';
      return bound(issue.inclusive === false ? 'more than' : 'at least', issue.minimum, issue);
    case 'too_big':
      return bound(issue.inclusive === false ? 'less than' : 'at most', issue.maximum, issue);
    case 'invalid_type':
      return `must be ${issue.expected === 'int' ? 'a whole number' : `of the type ${issue.expected}`}`;
    default:
      return 'does not take this value';
  }
}

/** Flattens the issues, following the one branch of each union that is of the value's own kind. */
export function problemsOf(issues: readonly z.core.$ZodIssue[], above: OptionPath): Problem[] {
  return issues.flatMap((issue) => {
    const path = [...above, ...(issue.path as OptionPath)];
    const branch = issue.code === 'invalid_union' && issue.errors.find((found) => !isOfOtherKind(found));
    const code: ErrorCode = (issue.code === 'custom' && issue.params?.code) || 'invalid-option';
    return branch ? problemsOf(branch, path) : [{ code, path, message: issue.message }];
  });
}

function isOfOtherKind(issues: readonly z.core.$ZodIssue[]): boolean {
  return issues.some((issue) => {
    if (issue.path.length > 0) return false;
    if (issue.code === 'invalid_union') return issue.errors.every(isOfOtherKind);
    return issue.code === 'invalid_type' && issue.expected !== 'int';
  });
}
