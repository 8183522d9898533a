import type { Column } from '../columns/column';
import { BadValue, type Faults } from '../columns/faults';
import { type Value, Vector } from '../columns/vector';
import { valueAt } from './conversion-scalars';

/** A row that cannot be converted is null in the result, and is added to `faults`. */
export type Convert = (vector: Vector, faults: Faults) => Vector;

export function convertRows(from: Column, convert: (value: Value) => Value | null): Convert {
  return (vector, faults) =>
    Vector.build(vector.heap, vector.rows, (row) => {
      const value = valueAt(vector, row, from.type);
      try {
        return value === null ? null : convert(value);
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        faults.add(row, { column: from.name, reason: error.message });
        return null;
      }
    });
}
