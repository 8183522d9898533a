// The rows that part of an expression runs over: a whole batch, or those of its rows that take one branch.

import type { Batch } from '../columns/batch';
import { type RowError, RowErrors } from '../columns/row-errors';
import { type RowList, Vector } from '../columns/vector';
import type { Heap } from '../kernels/heap';
import type { Convert } from '../values/convert/rows';

export const TRUE = 1;
export const FALSE = 2;
export const NULL = 4;

/** The rows whose truth is among the `wanted` bits. A value that is no boolean has one of `TRUE | FALSE`. */
export function rowsThatAre(wanted: number, { heap, cells, rows }: Vector): RowList {
  const rowNumbers = heap.scratch(rows * 4);
  return { rowNumbers, count: heap.kernels.listTruth(cells, rows, wanted, rowNumbers) };
}

/** A column's index, or any object that stands for a value which is used several times. */
export type Slot = number | object;

export class Selection {
  private readonly vectors = new Map<Slot, Vector>();

  constructor(
    readonly heap: Heap,
    readonly rows: number,
    /** `limits.recordBytes`. */
    readonly maxBytes: number,
    private readonly load: (slot: Slot) => Vector,
    /** Makes a row a bad row. Its value is then null. */
    readonly fail: (row: number, error: RowError) => void,
  ) {}

  /** Bad rows go to `errors`, under the name of `column`. */
  static of(batch: Batch, errors: RowErrors, maxBytes: number, column?: string): Selection {
    function fail(row: number, error: RowError): void {
      // At a limit the other rows are left undone, so it must fail the run even if its row is bad already.
      if (error.code === 'limit') errors.byRow.delete(row);
      errors.add(row, { ...error, column: column ?? error.column });
    }
    return new Selection(batch.heap, batch.rows, maxBytes, (slot) => batch.vector(slot as number), fail);
  }

  vector(slot: Slot): Vector {
    const vector = this.vectors.get(slot) ?? this.load(slot);
    this.vectors.set(slot, vector);
    return vector;
  }

  bind(slot: object, vector: Vector): void {
    this.vectors.set(slot, vector);
  }

  select({ rowNumbers, count }: RowList): Selection {
    if (count === this.rows) return this;
    const { heap } = this;
    const fail = (row: number, error: RowError) => this.fail(heap.word(rowNumbers, row), error);
    return new Selection(heap, count, this.maxBytes, (slot) => this.vector(slot).take(rowNumbers, count), fail);
  }

  allocate(): Vector {
    return Vector.allocate(this.heap, this.rows);
  }

  /** Runs one of the conversions of `lib/values`. */
  convert(convert: Convert, vector: Vector): Vector {
    const errors = new RowErrors();
    const result = convert(vector, errors);
    for (const [row, error] of errors.byRow) this.fail(row, error);
    return result;
  }
}
