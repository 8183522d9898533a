import { Vector } from '../../columns/vector';
import type { Heap } from '../../kernels/heap';

export interface JoinStyle {
  readonly separator: string;
  /** With none, nothing is ever enclosed. */
  readonly enclosure?: string;
  /** `needed`: a value that holds the separator, the enclosure, CR or LF. `always`: every value that is not null. */
  readonly enclose?: 'never' | 'needed' | 'always';
  /** Leaves out nulls, separator and all. */
  readonly skipEmpty?: boolean;
  /** A line ending after each row. */
  readonly ending?: string;
  /** Writes a row that would be empty as two enclosures, so that it is not taken for a blank line. */
  readonly markEmptyLine?: boolean;
}

const SUSPECT = 1 << 31;

/** Merges columns that were also adjacent in the input file, so that one copy writes them all. */
function mergeRawFields(vectors: readonly Vector[], separator: number): Vector[] {
  const merged: Vector[] = [];
  for (let at = 0, count = 1; at < vectors.length; at += count) {
    const vector = vectors[at] as Vector;
    const { rawField } = vector;
    const follows = (next: Vector['rawField']) =>
      rawField && next?.rows === rawField.rows && next.index === rawField.index + count;
    for (count = 1; follows(vectors[at + count]?.rawField); ) count++;
    merged.push(
      rawField && count > 1 ? rawField.rows.rawFields(rawField.index, rawField.index + count - 1, separator) : vector,
    );
  }
  return merged;
}

/** Joins text vectors row by row. The resulting rows lie back to back in memory. */
export function join(heap: Heap, rows: number, values: readonly Vector[], style: JoinStyle): Vector {
  const separator = heap.constant(style.separator);
  const enclosure = heap.constant(style.enclosure ?? '');
  const ending = heap.constant(style.ending ?? '');
  const enclose = enclosure.size === 0 ? 'never' : (style.enclose ?? 'needed');

  // The CSV reader's `plainFor` can be trusted only when the output has the input's separator and quotes.
  const trusted = style.enclosure === '"' && separator.size === 1 ? style.separator.charCodeAt(0) : -1;
  const isOrdinaryCsv = trusted >= 0 && enclose === 'needed' && !style.skipEmpty;
  const vectors = isOrdinaryCsv ? mergeRawFields(values, trusted) : values;
  const inspects = (vector: Vector) => enclose === 'always' || (enclose === 'needed' && vector.plainFor !== trusted);
  const columns = heap.scratchWords(vectors.flatMap((vector) => [vector.cells, inspects(vector) ? SUSPECT : 0]));
  const styleWords = heap.scratchWords([
    ...[separator, enclosure, ending].flatMap(({ address, size }) => [address, size]),
    ...[enclose === 'needed', enclose === 'always', style.skipEmpty ?? false, style.markEmptyLine ?? false].map(Number),
  ]);

  const valueBytes = vectors.reduce((sum, vector) => sum + vector.byteBound, 0);
  const rowBytes = (vectors.length + 1) * (separator.size + 2 * enclosure.size) + ending.size;
  const text = heap.scratch(valueBytes * (enclose === 'never' ? 1 : 2) + rows * rowBytes);
  const { cells } = Vector.allocate(heap, rows);
  const end = heap.kernels.joinRows(columns, vectors.length, rows, styleWords, text, cells);
  return new Vector(heap, rows, cells, { byteBound: end - text });
}
