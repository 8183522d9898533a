// A condition, planned for its columns.

import type { Column } from '../../columns/column';
import { JobError, planEach, quote, within } from '../../columns/errors';
import { columnFinder, type FoundColumn, listNames, NameIndex } from '../../columns/names';
import { bindExpression, columnsIn, namesOf } from '../../expressions/bind';
import { compare, isIn } from '../../expressions/compare';
import { matches } from '../../expressions/functions/patterns';
import { and, isOneOf, or } from '../../expressions/logic';
import { FALSE, NULL, TRUE } from '../../expressions/selection';
import { columnTerm, constantTerm, type Term, typed } from '../../expressions/term';
import { asText, requireType } from '../../expressions/types';
import { readConstantFor } from '../../values/convert/constant';
import { type Condition, TEST_KEYS, type TestKey } from './condition';

export interface Rule {
  /** In words, for a rejected row. */
  readonly text: string;
  readonly sources: readonly FoundColumn[];
  /** A row meets the rule only if this is true. */
  readonly term: Term;
  /** If all of these must hold, a rejected row's reason quotes the first that does not. */
  readonly parts?: readonly Rule[];
}

export function planRule(condition: Condition, columns: readonly Column[]): Rule {
  const { field, where, all, not: negated } = condition;
  const find = columnFinder(columns);
  if (where) {
    const term = within(['where'], () => requireType(bindExpression(where, namesOf(columns)), 'boolean', 'where'));
    return { text: quote(where.text), sources: columnsIn(where).map(find), term };
  }
  if (negated) {
    const { text, sources, term } = within(['not'], () => planRule(negated, columns));
    return { text: `not (${text})`, sources, term: isOneOf(FALSE | NULL, term) };
  }
  if (field === undefined) {
    const mode = all ? 'all' : 'any';
    return combination(
      planEach([mode], condition[mode] ?? [], (part) => planRule(part, columns)),
      mode,
    );
  }
  const source = within(['field'], () => find(field));
  const parts = TEST_KEYS.filter((key) => condition[key] !== undefined).map((key): Rule => {
    const given = condition[key];
    const operand = typeof given === 'string' ? quote(given) : Array.isArray(given) ? `[${listNames(given)}]` : given;
    const term = within([key], () => planTest(source, key, condition, columns));
    return { text: `${source.column.name} ${key} ${operand}`, sources: [source], term };
  });
  return combination(parts, 'all');
}

function combination(parts: readonly Rule[], mode: 'all' | 'any'): Rule {
  if (parts.length === 1) return parts[0] as Rule;
  // A null is a failure here, so the parts after it need not run.
  const terms = parts.map(({ term }, index) =>
    mode === 'all' && index < parts.length - 1 ? isOneOf(TRUE, term) : term,
  );
  return {
    text: `(${parts.map((part) => part.text).join(mode === 'all' ? ' and ' : ' or ')})`,
    sources: parts.flatMap((part) => part.sources),
    term: mode === 'all' ? and(terms) : or(terms),
    parts: mode === 'all' ? parts : undefined,
  };
}

const SIGNS = { equals: '=', notEquals: '=', lessThan: '<', atMost: '<=', greaterThan: '>', atLeast: '>=' } as const;

function planTest(
  { index, column }: FoundColumn,
  key: TestKey,
  condition: Condition,
  columns: readonly Column[],
): Term {
  const value = columnTerm(index, column);
  const operand = (text: string) => operandFor(text, column, columns);
  if (key === 'isNull') return isOneOf(condition.isNull ? NULL : TRUE | FALSE, value);
  if (key === 'in') return isIn(value, planEach([], condition.in ?? [], operand));
  const text = condition[key] ?? '';
  if (key === 'matches') return matches(asText(value), text);
  const compared = compare(SIGNS[key], value, operand(text));
  return key === 'notEquals' ? isOneOf(FALSE | NULL, compared) : compared;
}

function operandFor(text: string, column: Column, columns: readonly Column[]): Term {
  const inBraces = /^\{([^{}]+)\}$/.exec(text)?.[1];
  if (inBraces !== undefined && new NameIndex(columns.map(({ name }) => name)).find(inBraces) !== undefined) {
    const [own, other] = [column.name, inBraces].map((name) => `"${name.replaceAll('"', '""')}"`);
    const hint = `to compare two columns, write where: '${own} = ${other}'; for the text itself, put it in single quotes there`;
    throw JobError.at(
      [],
      'invalid-option',
      `takes a constant, and ${quote(text)} would not stand for that column; ${hint}`,
    );
  }
  // Numbers compare by value, so an integer may be compared with `1.5`.
  const type = column.type === 'integer' ? 'decimal' : column.type;
  const value = readConstantFor(text, { ...column, type });
  if (value === null)
    throw JobError.at([], 'invalid-option', 'empty text is null, which no comparison finds; use isNull');
  return constantTerm(typed(type), value);
}
