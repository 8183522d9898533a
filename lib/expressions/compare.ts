// Comparisons, and look-ups among constants.
import type { Column, ColumnType } from '../columns/column';
import { JobError, quote } from '../columns/errors';
import { CELL_BYTES, type Value, Vector } from '../columns/vector';
import type { Address, Heap } from '../kernels/heap';
import { KeyIndex } from '../values/key-index';
import { encodeKeys } from '../values/keys';
import { compareDecimals, parseDecimal } from '../values/numbers/decimal';
import { and, booleanTerm, choose, coalesce, isOneOf, or } from './logic';
import { spelled } from './packed-numbers';
import { columnWise, rowWise } from './row-wise';
import { NULL } from './selection';
import { bytesPerRow, setValue, shared, type Term, typed } from './term';
import { branchResult, unify } from './types';

const LESS = 1;
const EQUAL = 2;
const GREATER = 4;

export const COMPARISONS = {
  '=': EQUAL,
  '<>': LESS | GREATER,
  '<': LESS,
  '<=': LESS | EQUAL,
  '>': GREATER,
  '>=': GREATER | EQUAL,
};

export type Comparison = keyof typeof COMPARISONS;

/** For the `compareValues` kernel: as bytes, as exact numbers, or as dates. A double is compared by its key. */
const HOW: Record<ColumnType, number> = { string: 0, boolean: 0, number: 0, integer: 1, decimal: 1, date: 2 };

/** Bytes that are equal when the values are, and in their order. A null has some too, unless it is text. */
function keysOf({ column: { type }, packed }: Term, values: Vector): Vector {
  return type === 'string' || type === 'boolean'
    ? values
    : encodeKeys([{ vector: packed ? spelled(values) : values, type }]);
}

/** Like `unify`, but it refuses a written `''` beside a column, which can never hold one. */
export function comparable(terms: readonly Term[], what: string): readonly Term[] {
  const column = terms.find(({ isColumn }) => isColumn)?.column;
  if (column && terms.some(({ literal }) => literal?.type === 'text' && literal.text === '')) {
    const message = `an empty field is null, and never equals ''; test ${quote(column.name)} with IS NULL or IS NOT NULL`;
    throw JobError.at([], 'invalid-expression', message);
  }
  return unify(terms, what);
}

export function compare(operator: Comparison, left: Term, right: Term): Term {
  const [a, b] = comparable([left, right], operator) as [Term, Term];
  const { type } = a.column;
  const outcomes = COMPARISONS[operator];
  const asKeys = (term: Term) => columnWise(typed('string'), [term], ([values]) => keysOf(term, values as Vector));
  return rowWise(typed('boolean'), type === 'number' ? [asKeys(a), asKeys(b)] : [a, b], {
    compute: ([x = '', y = '']) =>
      String(((outcomes >> (compareDecimals(parseDecimal(x), parseDecimal(y)) + 1)) & 1) === 1),
    kernel:
      ([x, y], { heap, rows, cells }) =>
      (row) =>
        heap.kernels.compareValues(HOW[type], outcomes, (x as Vector).cells, (y as Vector).cells, row, rows, cells),
  });
}

/** True if both are null, and false if just one is. */
export const isSame = (left: Term, right: Term): Term =>
  shared(left, (a) => shared(right, (b) => coalesce([compare('=', a, b), and([isOneOf(NULL, a), isOneOf(NULL, b)])])));

/** For each row, `results[i]` where the term equals `constants[i]`, and otherwise `missing`. Null gives null. */
export function lookUp(
  term: Term,
  constants: readonly Value[],
  results: { readonly column: Column; readonly values: readonly (Value | null)[]; readonly missing: Value | null },
): Term {
  const tables = new WeakMap<Heap, { index: KeyIndex; cells: Address }>();
  function tableIn(heap: Heap) {
    const mark = heap.mark();
    const given = Vector.build(heap, constants.length, (row) => constants[row] as Value);
    const keys = keysOf({ ...term, packed: false }, given);
    const index = new KeyIndex(heap);
    const ids = index.add(keys);
    // Cell 0 is for a missing key. Of equal constants, the first counts.
    const values = Vector.allocate(heap, index.count + 1);
    setValue(values, 0, results.missing);
    for (let row = keys.rows - 1; row >= 0; row--)
      setValue(values, heap.word(ids, row) + 1, results.values[row] ?? null);
    const table = { index, cells: values.copyTo(heap.reserve(values.copyBytes).address).cells };
    heap.rewind(mark);
    tables.set(heap, table);
    return table;
  }
  const longest = results.values.reduce((most: number, value) => Math.max(most, String(value).length), 0);
  return {
    ...columnWise(results.column, [term], ([values], selection) => {
      const { heap, rows } = selection;
      const { index, cells } = tables.get(heap) ?? tableIn(heap);
      const [ids, result] = [index.find(keysOf(term, values as Vector)), selection.allocate()];
      heap.kernels.takeRows(cells + CELL_BYTES, ids, rows, result.cells);
      return result;
    }),
    bytes: bytesPerRow([term], 1, longest),
    packed: false,
  };
}

export function isIn(value: Term, items: readonly Term[]): Term {
  if (items.length === 0) return booleanTerm(false);
  const [term, ...others] = comparable([value, ...items], 'IN') as [Term, ...Term[]];
  if (others.some(({ constant }) => constant === undefined)) {
    return shared(term, (each) => or(others.map((item) => compare('=', each, item))));
  }
  const constants = others.flatMap(({ constant }) => constant ?? []);
  const missing = constants.length < others.length ? null : 'false';
  return lookUp(term, constants, { column: typed('boolean'), values: constants.map(() => 'true'), missing });
}

/** Passes over nulls. Of equal values, the first is kept, with its scale. */
export function extreme(operator: '<' | '>', values: readonly Term[], what: string): Term {
  // Halving keeps the terms shallow, however many values there are.
  function among(terms: readonly Term[]): Term {
    if (terms.length === 1) return terms[0] as Term;
    const half = terms.length >> 1;
    return shared(among(terms.slice(0, half)), (a) =>
      shared(among(terms.slice(half)), (b) => choose([or([isOneOf(NULL, a), compare(operator, b, a)])], [b, a], what)),
    );
  }
  const unified = unify(values, what).map(({ literal, ...term }) => term);
  return { ...among(unified), ...branchResult(unified, what), isColumn: false };
}
