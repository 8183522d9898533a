// The columns that `from` makes.
import type { Batch } from '../../columns/batch';
import { CELL_BYTES, Vector } from '../../columns/vector';
import type { Address } from '../../kernels/heap';

const MAX_DIGITS = String(Number.MAX_SAFE_INTEGER).length;

function integers({ heap, rows }: Batch, writeCounts: (counts: Address) => void): Vector {
  const byteBound = rows * MAX_DIGITS;
  const vector = Vector.allocate(heap, rows, { byteBound });
  writeCounts(vector.cells);
  heap.kernels.spellCounts(vector.cells, rows, heap.scratch(byteBound) + byteBound);
  return vector;
}

export const rowNumbers = (batch: Batch, first: number): Vector =>
  integers(batch, (counts) => batch.heap.kernels.countFrom(first, batch.rows, counts));

export const lineNumbers = (batch: Batch): Vector =>
  integers(batch, (counts) => batch.heap.kernels.takeLines(batch.origins, batch.rows, counts));

/** One copy of each file's text, which all its rows point at. After a `sort`, a batch holds rows of many files. */
export function textByFile(batch: Batch, textOf: (file: number) => string): Vector {
  const { heap, rows, origins } = batch;
  const vector = Vector.allocate(heap, rows);
  const firstRows = new Map<number, number>();
  for (let from = 0, to = 0; from < rows; from = to) {
    to = heap.kernels.findNextFile(origins, from, rows);
    const { file } = batch.origin(from);
    const first = firstRows.get(file) ?? from;
    firstRows.set(file, first);
    if (first === from) vector.set(from, textOf(file));
    heap.kernels.repeatCell(vector.cells + from * CELL_BYTES, to - from, vector.start(first), vector.length(first));
  }
  return vector;
}
