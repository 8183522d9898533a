// Choices and three-valued logic. A branch runs only over the rows that take it, so a guarded division cannot fail.

import { type RowList, Vector } from '../columns/vector';
import { FALSE, NULL, rowsThatAre, type Selection, TRUE } from './selection';
import { bytesPerRow, constantTerm, type Term, typed } from './term';
import { branchResult, unify } from './types';

const BOOLEAN = typed('boolean');

export const booleanTerm = (value: boolean | null): Term =>
  constantTerm(BOOLEAN, value === null ? null : String(value));

/** Whether the term's truth is among the `wanted` bits. */
export function isOneOf(wanted: number, term: Term, keepsNulls = false): Term {
  return {
    column: BOOLEAN,
    bytes: term.bytes,
    evaluate(selection) {
      const [{ cells }, result] = [term.evaluate(selection), selection.allocate()];
      selection.heap.kernels.testTruth(cells, selection.rows, wanted, keepsNulls, result.cells);
      return result;
    },
  };
}

export const not = (term: Term): Term => isOneOf(FALSE, term, true);

/** `decisive` is the truth that settles a row: `FALSE` for AND, and `TRUE` for OR. */
function connective(decisive: number, [first, ...others]: readonly Term[]): Term {
  if (!first) return booleanTerm(decisive === FALSE);
  return {
    column: BOOLEAN,
    bytes: bytesPerRow([first, ...others]),
    evaluate(selection) {
      const result = first.evaluate(selection).copy();
      for (const term of others) {
        const open = rowsThatAre((TRUE | FALSE | NULL) - decisive, result);
        if (open.count === 0) break;
        const { cells } = term.evaluate(selection.select(open));
        selection.heap.kernels.putTruths(cells, open.rowNumbers, open.count, decisive, result.cells);
      }
      return result;
    },
  };
}

export const and = (terms: readonly Term[]): Term => connective(FALSE, terms);
export const or = (terms: readonly Term[]): Term => connective(TRUE, terms);

function put(term: Term, selection: Selection, rows: RowList, result: Vector): void {
  if (rows.count === 0) return;
  const { cells } = term.evaluate(selection.select(rows));
  selection.heap.kernels.putRows(cells, rows.rowNumbers, rows.count, result.cells);
}

/** The value of the first condition that is true. `values` has one more, for rows that meet none. */
export function choose(conditions: readonly Term[], values: readonly Term[], what = 'CASE'): Term {
  const branches = unify(values, what);
  return {
    ...branchResult(branches, what),
    bytes: bytesPerRow([...conditions, ...branches]),
    evaluate(selection) {
      const { heap } = selection;
      const result = selection.allocate();
      let open = rowsThatAre(NULL, Vector.repeat(heap, selection.rows, null));
      for (const [index, condition] of conditions.entries()) {
        if (open.count === 0) break;
        const outcome = condition.evaluate(selection.select(open));
        const among = (wanted: number) => {
          const { rowNumbers, count } = rowsThatAre(wanted, outcome);
          heap.kernels.takeWords(open.rowNumbers, rowNumbers, count, 0, rowNumbers);
          return { rowNumbers, count };
        };
        put(branches[index] as Term, selection, among(TRUE), result);
        open = among(FALSE | NULL);
      }
      put(branches.at(-1) as Term, selection, open, result);
      return result;
    },
  };
}

export function coalesce(values: readonly Term[]): Term {
  const branches = unify(values, 'coalesce');
  return {
    ...branchResult(branches, 'coalesce'),
    bytes: bytesPerRow(branches),
    evaluate(selection) {
      const result = (branches[0] as Term).evaluate(selection).copy();
      for (const branch of branches.slice(1)) put(branch, selection, rowsThatAre(NULL, result), result);
      return result;
    },
  };
}
