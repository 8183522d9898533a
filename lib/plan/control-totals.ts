// Verifies an input's trailer against the rows that were read.
import type { Batch } from '../columns/batch';
import { type Column, isNumeric } from '../columns/column';
import { DataError, JobError, quote, within } from '../columns/errors';
import { columnFinder } from '../columns/names';
import { BadValue, RowErrors } from '../columns/row-errors';
import type { Vector } from '../columns/vector';
import { sum } from '../expressions/aggregates/totals';
import type { Trailer } from '../formats/input-format';
import { type InputOptions, optionPathOf } from '../job/schema/inputs';
import { planConversion } from '../values/convert/conversion';
import { valueReader } from '../values/convert/scalars';
import { addDecimals, compareDecimals, type Decimal, decimalText, parseDecimal, ZERO } from '../values/numbers/decimal';
import type { BoundColumn } from './binding';

interface ControlSum {
  readonly group: number;
  readonly column: Column;
  totalOf(batch: Batch): Decimal;
}

/** What has been read of one file. */
export interface FileTotals {
  rows: number;
  skipped: number;
  /** One for each of the trailer's sums. */
  sums: readonly Decimal[];
}

export class ControlTotals {
  private readonly sums: readonly ControlSum[];

  /** `bound` has every column of the file, even those that the input goes on to drop. */
  constructor(
    private readonly input: InputOptions,
    bound: readonly BoundColumn[],
  ) {
    const find = columnFinder(bound.map(({ column }) => column));
    this.sums = (input.trailer?.sums ?? []).map(({ name, group }) =>
      within([...optionPathOf(input), 'trailer', 'sums', name], () =>
        planSum(bound[find(name).index] as BoundColumn, group),
      ),
    );
  }

  /** `batch` is not yet converted, so a row that is later rejected still counts. */
  add(sums: readonly Decimal[], batch: Batch): Decimal[] {
    return this.sums.map((controlSum, index) => addDecimals(sums[index] ?? ZERO, controlSum.totalOf(batch)));
  }

  verify({ line, captures, otherLines }: Trailer, totals: FileTotals, path: string): void {
    const { count, counts } = this.input.trailer ?? {};
    const compare = (what: string, group: number, actual: Decimal, column?: Column) => {
      const text = captures[group] ?? '';
      const stated = readNumber(text, column) ?? readNumber(text);
      if (stated && compareDecimals(stated, actual) === 0) return;
      const given = stated ? decimalText(stated) : `${quote(text)}, which is no number`;
      const reason = `the trailer gives ${what} as ${given}, but in the file it is ${decimalText(actual)}; the file is incomplete or was changed`;
      throw new DataError('control-total', reason, { path, line });
    };
    const counted = counts === 'lines' ? totals.rows + totals.skipped + otherLines : totals.rows;
    if (count !== undefined) compare(`the count of ${counts}`, count, parseDecimal(String(counted)));
    this.sums.forEach(({ group, column }, index) => {
      compare(`the total of ${quote(column.name)}`, group, totals.sums[index] ?? ZERO, column);
    });
  }
}

function planSum({ index, column, convert }: BoundColumn, group: number): ControlSum {
  if (column.type !== 'string' && !isNumeric(column.type)) {
    throw JobError.at([], 'wrong-type', `${quote(column.name)} is a ${column.type}, which has no total`, column.name);
  }
  const exact = planConversion(column, { type: 'decimal' });
  // The field reports bad values. Here they count as nulls, so the total is unlikely to match.
  const decimals = (vector: Vector, errors = new RowErrors()) => {
    const values = convert?.(vector, errors) ?? vector;
    return exact.convert?.(values, errors) ?? values;
  };
  return {
    group,
    column: exact.column,
    totalOf: (batch) => (index === undefined ? ZERO : sum(decimals(batch.vector(index)))),
  };
}

function readNumber(text: string, column: Column = { name: 'trailer', type: 'decimal' }): Decimal | undefined {
  try {
    const value = valueReader(column)(text);
    return value === null ? undefined : parseDecimal(String(value));
  } catch (error) {
    if (error instanceof BadValue) return undefined;
    throw error;
  }
}
