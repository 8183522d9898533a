// The columns that `from` makes.
import type { Batch } from '../../columns/batch';
import { CELL_BYTES, Vector } from '../../columns/vector';
import type { Address } from '../../kernels/heap';

function counts({ heap, rows }: Batch, write: (text: Address, cells: Address) => void): Vector {
  const byteBound = rows * heap.kernels.COUNT_BYTES.value;
  const vector = Vector.allocate(heap, rows, { byteBound });
  write(heap.scratch(byteBound), vector.cells);
  return vector;
}

export const rowNumbers = (batch: Batch, first: number): Vector =>
  counts(batch, (text, cells) => batch.heap.kernels.writeSequence(first, batch.rows, text, cells));

export const lineNumbers = (batch: Batch): Vector =>
  counts(batch, (text, cells) => batch.heap.kernels.writeLineNumbers(batch.places, batch.rows, text, cells));

/** One copy of each file's text, which all its rows point at. After a `sort`, a batch holds rows of many files. */
export function textByFile(batch: Batch, textOf: (file: number) => string): Vector {
  const { heap, rows, places } = batch;
  const vector = Vector.allocate(heap, rows);
  const firstRows = new Map<number, number>();
  for (let from = 0, to = 0; from < rows; from = to) {
    to = heap.kernels.findNextFile(places, from, rows);
    const { file } = batch.place(from);
    const first = firstRows.get(file) ?? from;
    firstRows.set(file, first);
    if (first === from) vector.set(from, textOf(file));
    heap.kernels.repeatCell(vector.cells + from * CELL_BYTES, to - from, vector.start(first), vector.length(first));
  }
  return vector;
}
