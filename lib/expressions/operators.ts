// Every operator, under the name that the parser gives it.

import { type ColumnType, TYPES } from '../columns/column';
import { JobError, quote } from '../columns/errors';
import { BadValue, RowErrors } from '../columns/row-errors';
import { unmasked } from '../values/convert/constant';
import { planConversion } from '../values/convert/conversion';
import type { Convert } from '../values/convert/rows';
import { Zone } from '../values/dates/zone';
import { type ArithmeticOperator, calculate, negate } from './arithmetic';
import { COMPARISONS, type Comparison, compare, isIn, isSame } from './compare';
import { addInterval, unitNamed } from './dates';
import { and, choose, isOneOf, not, or } from './logic';
import type { Call } from './parse';
import { columnWise, rowWise } from './row-wise';
import { FALSE, NULL, TRUE } from './selection';
import { constantTerm, integerTerm, shared, type Term, textTerm, typed } from './term';
import { changeCase, joined, search } from './text';
import { asText, converted, requireConstant, requireType, wrongType } from './types';

type Operator = (args: readonly [Term, Term, ...Term[]], call: Call) => Term;

const conditions = (terms: readonly Term[], what: string) => terms.map((term) => requireType(term, 'boolean', what));

const TYPE_NAMES = new Map<string, ColumnType>([
  ...TYPES.map((type) => [type, type] as const),
  ['varchar', 'string'],
  ['text', 'string'],
  ['bigint', 'integer'],
  ['int', 'integer'],
  ['double', 'number'],
  ['numeric', 'decimal'],
  ['bool', 'boolean'],
  ['timestamp', 'date'],
]);

function cast(term: Term, word: string, isTry: boolean): Term {
  const type = TYPE_NAMES.get(word);
  if (!type)
    throw JobError.at([], 'invalid-expression', `${quote(word)} is no type; the types are ${TYPES.join(', ')}`);
  if (term.constant === null) return constantTerm(typed(type), null);
  const from = unmasked(term.column);
  const { convert } = planConversion(from, { type });
  const quietly: Convert | undefined = isTry && convert ? (vector) => convert(vector, new RowErrors()) : convert;
  const result = converted(term, typed(type, type === 'date' ? from.timeZone : undefined), quietly);
  return type === 'string' && term.packed ? converted(term, result.column, (texts) => texts) : result;
}

/** Matches piece by piece between the `%` marks, so that no pattern can make it backtrack. */
function likeMatcher(pattern: string, escapeMark: string | undefined): (text: string) => boolean {
  const pieces = [''];
  const characters = [...pattern];
  for (let index = 0; index < characters.length; index++) {
    const isEscaped = characters[index] === escapeMark && ++index > 0;
    const character = characters[index];
    if (character === undefined) throw new BadValue('bad-value', `the pattern ${quote(pattern)} ends in its escape`);
    if (character === '%' && !isEscaped) pieces.push('');
    else
      pieces[pieces.length - 1] +=
        character === '_' && !isEscaped ? '.' : `\\u{${character.codePointAt(0)?.toString(16)}}`;
  }
  const last = pieces.length - 1;
  const searches = pieces.map(
    (piece, index) => new RegExp(`${piece}${index === last ? '$' : ''}`, index === 0 ? 'suy' : 'sug'),
  );
  return (text) => {
    let at = 0;
    return searches.every((piece) => {
      piece.lastIndex = at;
      const found = piece.test(text);
      at = piece.lastIndex;
      return found;
    });
  };
}

function like(given: readonly Term[], what: string): Term {
  const fold = (term: Term) => (what === 'ILIKE' ? changeCase(term, 'lower') : term);
  const [text, pattern, escapeMark] = given.map((term) => requireType(term, 'string', what)) as [Term, Term, Term?];
  const mark = escapeMark && requireConstant(escapeMark, 'ESCAPE');
  const known =
    typeof pattern.constant === 'string' && (what === 'ILIKE' ? pattern.constant.toLowerCase() : pattern.constant);
  const [, before, inside = '', after] = (known !== false && !mark && /^(%?)([^%_]*)(%?)$/.exec(known)) || [];
  if (before || after) return search(before ? (after ? 'anywhere' : 'end') : 'start', fold(text), textTerm(inside));
  let latest: { pattern: string; matches: (text: string) => boolean } | undefined;
  return rowWise(typed('boolean'), [fold(text), known === false ? fold(pattern) : textTerm(known)], {
    compute([value = '', wanted = '']) {
      if (latest?.pattern !== wanted) latest = { pattern: wanted, matches: likeMatcher(wanted, mark) };
      return String(latest.matches(value));
    },
  });
}

/** `+` or `-` between a date and an `INTERVAL`. */
export function moveDate(date: Term, amount: Term, unitName: string, sign: number): Term {
  const args = [requireType(date, 'date', 'INTERVAL'), requireType(amount, 'integer', 'INTERVAL')];
  const { timeZone } = (args[0] as Term).column;
  const [unit, zone] = [unitNamed(unitName), Zone.of(timeZone)];
  return rowWise<[bigint, string]>(typed('date', timeZone), args, {
    compute: ([instant, count]) => addInterval(instant, sign * Number(count), unit, zone),
  });
}

function arithmetic(operator: ArithmeticOperator): Operator {
  return ([left, right]) => {
    const date = [left, right].find(({ column }) => column.type === 'date');
    if (date)
      throw wrongType(
        'a date takes only + or - INTERVAL 1 DAY and the like; date_diff counts the days between two',
        date,
      );
    return calculate(operator, left, right);
  };
}

/** The items at even and at odd positions. */
export const inTurns = (terms: readonly Term[]) =>
  [0, 1].map((turn) => terms.filter((_, index) => index % 2 === turn)) as [Term[], Term[]];

function choice(args: readonly Term[], conditionOf: (when: Term) => Term): Term {
  const [whens, thens] = inTurns(args.slice(0, -1));
  return choose(whens.map(conditionOf), [...thens, args.at(-1) as Term]);
}

export const OPERATORS = new Map<string, Operator>([
  ...(['+', '-', '*', '/', '%'] as const).map((operator) => [operator, arithmetic(operator)] as const),
  ...(Object.keys(COMPARISONS) as Comparison[]).map((operator): [string, Operator] => [
    operator,
    ([a, b]) => compare(operator, a, b),
  ]),
  ...Object.entries<Operator>({
    'sign -': ([term]) => negate(term),
    'sign +': ([term]) => calculate('*', term, integerTerm(1)),
    '||': (args) => columnWise(typed('string'), args.map(asText), (texts, selection) => joined(texts, selection)),
    and: (args) => and(conditions(args, 'AND')),
    or: (args) => or(conditions(args, 'OR')),
    not: ([term]) => not(requireType(term, 'boolean', 'NOT')),
    'is null': ([term]) => isOneOf(NULL, term),
    'is true': ([term]) => isOneOf(TRUE, requireType(term, 'boolean', 'IS TRUE')),
    'is false': ([term]) => isOneOf(FALSE, requireType(term, 'boolean', 'IS FALSE')),
    'is not distinct from': ([a, b]) => isSame(a, b),
    in: ([value, ...items]) => isIn(value, items),
    between: ([value, low, high]) =>
      shared(value, (each) => and([compare('>=', each, low), compare('<=', each, high as Term)])),
    like: (args) => like(args, 'LIKE'),
    ilike: (args) => like(args, 'ILIKE'),
    case: (args) => choice(args, (when) => requireType(when, 'boolean', 'WHEN')),
    'case of': ([value, ...args]) => shared(value, (each) => choice(args, (when) => compare('=', each, when))),
    cast: ([term], { word = '' }) => cast(term, word, false),
    try_cast: ([term], { word = '' }) => cast(term, word, true),
    interval() {
      throw JobError.at([], 'invalid-expression', 'an INTERVAL can only be added to a date, or taken from one');
    },
  }),
]);
