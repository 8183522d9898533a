// Which types an operation takes, and how a literal or a narrower number is brought to one. Nothing else is converted.

import { type Column, type ColumnType, isNumeric } from '../columns/column';
import { JobError, quote } from '../columns/errors';
import { listNames } from '../columns/names';
import { readConstant, unmasked } from '../values/convert/constant';
import { planText, planWidening } from '../values/convert/conversion';
import type { Convert } from '../values/convert/rows';
import { NUMBER_BYTES } from './packed-numbers';
import type { Literal } from './parse';
import { constantTerm, type Term, textTerm, typed, unpacked } from './term';

export const wrongType = (message: string, { column }: Term): JobError =>
  JobError.at([], 'wrong-type', message, column.name || undefined);

export function describe({ column, constant, isColumn }: Term): string {
  const kind = `${column.type === 'integer' ? 'an' : 'a'} ${column.type}`;
  if (isColumn) return `${quote(column.name)} is ${kind}`;
  return typeof constant === 'string'
    ? `${column.type === 'string' ? quote(constant) : constant} is ${kind}`
    : `this is ${kind}`;
}

const hintFor = (term: Term, wanted: string): string =>
  term.isColumn && term.column.type === 'string'
    ? 'declare its type under fields, or use CAST'
    : `use CAST(… AS ${wanted})`;

export function literalTerm(literal: Literal): Term {
  if (literal.type === 'null') return { ...textTerm(null), literal };
  if (literal.type === 'text' || literal.type === 'parameter') return { ...textTerm(literal.text), literal };
  const column = typed(literal.type);
  if (literal.type === 'date') return { ...constantTerm(column, readConstant(literal.text, column)), literal };
  return constantTerm(column, literal.type === 'number' ? readConstant(literal.text, column) : literal.text);
}

/** A literal as a value of `column`. Text may have decimals even where that is an integer. */
export function readLiteral(term: Term, column: Column): Term {
  const { literal } = term;
  const plain = typed(column.type, column.timeZone);
  if (!literal) return (column.type === 'date' && term.inZoneOf?.(column)) || term;
  if (literal.type === 'null') return constantTerm(plain, null);
  if (column.type === 'string' || (literal.type === 'date' && column.type !== 'date')) return term;
  if (column.type !== 'integer') return constantTerm(plain, readConstant(literal.text, plain));
  const value = readConstant(literal.text, typed('decimal'));
  const isInteger =
    value === null || (/^-?\d+$/.test(String(value)) && BigInt.asIntN(64, BigInt(value)) === BigInt(value));
  return constantTerm(typed(isInteger ? 'integer' : 'decimal'), value);
}

/** Text that a job writes in quotes is never taken for a number, but a parameter's may be. */
const adaptsFreely = ({ literal }: Term) => literal?.type === 'null' || literal?.type === 'parameter';

export function requireType(term: Term, type: 'string' | 'integer' | 'boolean' | 'date', what: string): Term {
  const adapted =
    adaptsFreely(term) || (type === 'date' && term.literal?.type === 'text') ? readLiteral(term, typed(type)) : term;
  if (adapted.column.type === type) return adapted;
  throw wrongType(
    `${what} needs ${type === 'integer' ? 'an' : 'a'} ${type}, and ${describe(adapted)}; ${hintFor(adapted, type)}`,
    adapted,
  );
}

export function requireNumber(term: Term, what: string): Term {
  const adapted = adaptsFreely(term) ? readLiteral(term, typed('integer')) : term;
  if (isNumeric(adapted.column.type)) return adapted;
  throw wrongType(`${what} needs a number, and ${describe(term)}; ${hintFor(term, 'decimal')}`, term);
}

/** For a mask, a pattern or a unit, which is compiled before any row is read. */
export function requireConstant(term: Term, what: string): string {
  if (term.column.type === 'string' && typeof term.constant === 'string') return term.constant;
  throw JobError.at([], 'invalid-expression', `${what} must be text in single quotes, or a parameter`);
}

export function converted(term: Term, column: Column, convert: Convert | undefined): Term {
  const { constant, packed, mayBeEmpty, bytes } = term;
  if (!convert) return { column, constant, packed, mayBeEmpty, bytes, evaluate: term.evaluate };
  return { column, bytes, evaluate: (selection) => selection.convert(convert, unpacked(term, selection)) };
}

function widened(term: Term, type: ColumnType): Term {
  if (term.column.type === type) return term;
  const to = { ...typed(type), name: term.column.name };
  return converted(term, typed(type), planWidening(unmasked(term.column), to));
}

/** Brings terms to one type, so that they can be compared or be the branches of one choice. */
export function unify<Terms extends readonly Term[]>(terms: Terms, what: string): { [Key in keyof Terms]: Term } {
  const lead =
    terms.find(({ literal, inZoneOf }) => !literal && !inZoneOf) ??
    terms.find(({ column }) => column.type === 'date') ??
    terms[0];
  const adapted = terms.map((term) => (lead ? readLiteral(term, lead.column) : term));
  const types = new Set(adapted.map(({ column }) => column.type));
  const [first] = adapted;
  const other = adapted.find(
    ({ column }) =>
      column.type !== first?.column.type && !(isNumeric(column.type) && first && isNumeric(first.column.type)),
  );
  if (first && other) {
    const text = [first, other].find(({ column }) => column.type === 'string') ?? other;
    const wanted = (text === first ? other : first).column.type;
    throw wrongType(
      `${what} needs values of one type, but ${describe(first)} and ${describe(other)}; ${hintFor(text, wanted)}`,
      text,
    );
  }
  const type = types.has('number') ? 'number' : 'decimal';
  return (types.size > 1 ? adapted.map((term) => widened(term, type)) : adapted) as { [Key in keyof Terms]: Term };
}

/** What a choice among these unified terms gives. */
export function branchResult(branches: readonly Term[], what: string): Pick<Term, 'column' | 'packed' | 'mayBeEmpty'> {
  const values = branches.filter(({ constant }) => constant !== null);
  const { type } = (branches[0] as Term).column;
  const zones = [...new Set(values.map(({ column }) => column.timeZone ?? 'UTC'))];
  if (type === 'date' && zones.length > 1) {
    throw JobError.at(
      [],
      'wrong-type',
      `${what} has dates in the zones ${listNames(zones)}; give them one timeZone first`,
    );
  }
  const json = values.length > 0 && values.every(({ column }) => column.json);
  return {
    column: { ...typed(type, type === 'date' ? values[0]?.column.timeZone : undefined), ...(json && { json }) },
    packed: branches.some(({ packed }) => packed),
    mayBeEmpty: branches.some(({ mayBeEmpty }) => mayBeEmpty),
  };
}

/** As the output would write the term's column. */
export function asText(term: Term): Term {
  if (term.column.type === 'string') return term;
  return { ...converted(term, typed('string'), planText(term.column)), bytes: () => NUMBER_BYTES };
}
