// A condition, planned for its columns.
import type { Batch } from '../../columns/batch';
import type { Column } from '../../columns/column';
import { JobError, planEach, quote, within } from '../../columns/errors';
import { type FoundColumn, listNames } from '../../columns/names';
import type { RowErrors } from '../../columns/row-errors';
import type { Value, Vector } from '../../columns/vector';
import { readConstantFor } from '../../values/convert/constant';
import { planText } from '../../values/convert/conversion';
import { compilePattern } from '../../values/text/pattern';
import { COMPARISONS, type Comparison, type Condition } from './condition';
import { combine, compareWith, EQUAL, findAmong, GREATER, invert, LESS, type Marks, NULL, searchFor } from './marks';

export interface Rule {
  /** In words, for a rejected row. */
  readonly text: string;
  readonly sources: readonly FoundColumn[];
  test(batch: Batch, errors: RowErrors): Verdict;
}

interface Verdict {
  readonly marks: Marks;
  /** The smallest part of the rule that an unmarked row fails. */
  failedBy(row: number): Rule;
}

type Marker = (vector: Vector, errors: RowErrors) => Marks;

export function planRule(condition: Condition, find: (name: string) => FoundColumn): Rule {
  const { field, all, not } = condition;
  if (not) return negation(within(['not'], () => planRule(not, find)));
  if (field === undefined) {
    const mode = all ? 'all' : 'any';
    const parts = planEach([mode], condition[mode] ?? [], (part) => planRule(part, find));
    return combination(parts, mode);
  }
  const source = within(['field'], () => find(field));
  const parts = COMPARISONS.filter((key) => condition[key] !== undefined).map((key) =>
    within([key], () => comparison(source, key, condition)),
  );
  return combination(parts, 'all');
}

/** A rule that a rejected row's reason quotes whole, never by its parts. */
function wholeRule(text: string, sources: Rule['sources'], mark: (batch: Batch, errors: RowErrors) => Marks): Rule {
  const rule: Rule = { text, sources, test: (batch, errors) => ({ marks: mark(batch, errors), failedBy: () => rule }) };
  return rule;
}

const negation = (rule: Rule): Rule =>
  wholeRule(`not (${rule.text})`, rule.sources, (batch, errors) =>
    invert(batch.heap, batch.rows, rule.test(batch, errors).marks),
  );

function combination(parts: readonly Rule[], mode: 'all' | 'any'): Rule {
  if (parts.length === 1) return parts[0] as Rule;
  const rule: Rule = {
    text: `(${parts.map((part) => part.text).join(mode === 'all' ? ' and ' : ' or ')})`,
    sources: parts.flatMap((part) => part.sources),
    test(batch, errors) {
      const verdicts = parts.map((part) => part.test(batch, errors));
      const marks = verdicts.map((verdict) => verdict.marks);
      const firstFailed = (row: number) => verdicts.find((verdict) => batch.heap.bytes[verdict.marks + row] === 0);
      return {
        marks: combine(batch.heap, batch.rows, marks, mode),
        failedBy: (row) => (mode === 'all' && firstFailed(row)?.failedBy(row)) || rule,
      };
    },
  };
  return rule;
}

const OUTCOMES = {
  equals: EQUAL,
  notEquals: LESS | GREATER | NULL,
  lessThan: LESS,
  atMost: LESS | EQUAL,
  greaterThan: GREATER,
  atLeast: GREATER | EQUAL,
};

function comparison(source: FoundColumn, key: Comparison, condition: Condition): Rule {
  const given = condition[key];
  const operand = typeof given === 'string' ? quote(given) : Array.isArray(given) ? `[${listNames(given)}]` : given;
  const mark = planMarks(source.column, key, condition);
  return wholeRule(`${source.column.name} ${key} ${operand}`, [source], (batch, errors) =>
    mark(batch.vector(source.index), errors),
  );
}

function planMarks(column: Column, key: Comparison, condition: Condition): Marker {
  const { type } = column;
  if (key === 'isNull') return compareWith('', 'string', condition.isNull ? NULL : LESS | EQUAL | GREATER);
  if (key === 'in') {
    const constants = planEach([], condition.in ?? [], (text) => operandFor(text, column));
    return findAmong(constants, type);
  }
  const text = condition[key] ?? '';
  if (key !== 'matches') return compareWith(operandFor(text, column), type, OUTCOMES[key]);
  const [pattern, write] = [compilePattern(text), planText(column)];
  return (vector, errors) => searchFor(pattern, write(vector, errors));
}

/** Numbers compare by value, so an integer may be compared with `1.5`. */
function operandFor(text: string, column: Column): Value {
  const value = readConstantFor(text, column.type === 'integer' ? { ...column, type: 'decimal' } : column);
  if (value === null)
    throw JobError.at([], 'invalid-option', 'empty text is null, which no comparison finds; use isNull');
  return value;
}
