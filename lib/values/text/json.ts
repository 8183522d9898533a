// JSON text in a column. It is never parsed into values, so its digits, escapes and order of keys stay as they are.
import { quote } from '../../columns/errors';
import { BadValue, type RowErrors } from '../../columns/row-errors';
import { BARE_JSON, CELL_BYTES, Vector } from '../../columns/vector';

export const MAX_JSON_LEVELS = 512;

/** The JSON with no white space between its tokens. Throws a `BadValue` if it is not JSON, or is too deep. */
export function compactJson(text: string): string {
  let compact = '';
  let from = 0;
  let level = 0;
  for (let at = 0, inString = false; at < text.length; at++) {
    const character = text[at] as string;
    if (character === '"') inString = !inString;
    else if (inString) at += character === '\\' ? 1 : 0;
    else if (character === ']' || character === '}') level--;
    else if (character === '[' || character === '{') level++;
    else if (character <= ' ') {
      compact += text.slice(from, at);
      from = at + 1;
    }
    if (level > MAX_JSON_LEVELS) {
      throw new BadValue('invalid-json', `${quote(text)} has more than ${MAX_JSON_LEVELS} levels, which is the limit`);
    }
  }
  try {
    JSON.parse(text);
  } catch {
    throw new BadValue('invalid-json', `${quote(text)} is not valid JSON`);
  }
  return compact + text.slice(from);
}

/** Each text as compact JSON, marked `BARE_JSON`. Blank text and `null` are null, and so is a bad row. */
export function toBareJson(vector: Vector, column: string, errors: RowErrors): Vector {
  const { heap, rows, cells } = vector;
  const bare = Vector.allocate(heap, rows);
  const stack = heap.scratch(vector.byteBound);
  const runFrom = (row: number) => heap.kernels.markCompactJson(cells, row, rows, MAX_JSON_LEVELS, stack, bare.cells);
  for (let row = runFrom(0); row < rows; row = runFrom(row + 1)) {
    const text = vector.text(row);
    let json = 'null';
    try {
      if (text.trim() !== '') json = compactJson(text);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      errors.add(row, { code: error.code, column, reason: `${error.message}; correct it, or remove json: true` });
    }
    bare.set(row, json === 'null' ? null : json);
    if (!bare.isNull(row)) bare.point(row, bare.start(row), bare.length(row) | BARE_JSON);
  }
  return bare;
}

/** As `toBareJson`, but each text that is JSON stays as it was. */
export function checkJson(vector: Vector, column: string, errors: RowErrors): Vector {
  const { heap, rows, cells } = vector;
  const bare = toBareJson(vector, column, errors);
  const checked = Vector.allocate(heap, rows);
  heap.kernels.replaceNulls(cells, bare.cells, rows, 0, 0, checked.cells);
  return checked;
}

/** The same texts, none marked `BARE_JSON`. */
export function asJsonStrings(vector: Vector): Vector {
  // A column of a CSV file has no such mark, and would lose its shortcuts.
  if (vector.plainFor !== undefined || vector.rawField) return vector;
  const { heap, rows } = vector;
  const cells = heap.scratch(rows * CELL_BYTES);
  return new Vector(heap, rows, cells, { fill: () => void heap.kernels.clearMarks(vector.cells, rows, cells) });
}
