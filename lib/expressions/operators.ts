// Every operator, under the name that the parser gives it.

import { type ColumnType, TYPES } from '../columns/column';
import { JobError, quote } from '../columns/errors';
import { RowErrors } from '../columns/row-errors';
import { unmasked } from '../values/convert/constant';
import { planConversion } from '../values/convert/conversion';
import type { Convert } from '../values/convert/rows';
import { Zone } from '../values/dates/zone';
import { type ArithmeticOperator, calculate, negate } from './arithmetic';
import { COMPARISONS, type Comparison, compare, isIn, isSame } from './compare';
import { addInterval, unitNamed } from './dates';
import { like } from './like';
import { and, choose, isOneOf, not, or } from './logic';
import type { Call } from './parse';
import { columnWise, rowWise } from './row-wise';
import { FALSE, NULL, TRUE } from './selection';
import { constantTerm, integerTerm, shared, type Term, typed } from './term';
import { joined } from './text';
import { asText, converted, requireType, wrongType } from './types';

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
