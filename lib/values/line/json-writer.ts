// Values as JSON: which are bare, which are strings, and the rows that hold them.
import { type Column, isNumeric } from '../../columns/column';
import { Vector } from '../../columns/vector';
import type { Heap } from '../../kernels/heap';
import type { WrittenField } from '../options/line-options';
import { without } from '../options/merge-options';
import { type FieldStyle, type FieldWriter, planFieldWriter } from './field-writer';

/** `\u0001` for one byte. */
const LONGEST_ESCAPE = 6;
const NULL_BYTES = 4;

export interface JsonWriter extends FieldWriter {
  /** Its texts get quotes, but for those marked `BARE_JSON`. */
  readonly isString: boolean;
}

/** How JSON holds a column's values. */
export function planJsonWriter(
  source: Column,
  entry: WrittenField = { name: source.name },
  style: FieldStyle = {},
): JsonWriter {
  const jsonStyle = { ...style, inJson: true, plainAmounts: true };
  const field = planFieldWriter(source, entry, jsonStyle);
  if (!isBare(field.column, entry)) return { ...field, isString: true };
  // A JSON number or boolean ignores how the input spelled it.
  const plain = without(source, 'format', 'decimal', 'group', 'impliedDecimals', 'sign', 'trueIf', 'falseIf');
  return { ...planFieldWriter(plain, entry, jsonStyle), isString: false };
}

/** A mask, zero padding, or other symbols or words would make text that is not a JSON number or boolean. */
function isBare({ type, format, epoch }: Column, entry: WrittenField): boolean {
  const { length, decimal = '.', group, sign = 'leading', trueIf, falseIf } = entry;
  if (type === 'boolean') return !trueIf && !falseIf;
  const isNumber = isNumeric(type) || epoch !== undefined;
  return isNumber && !format && length === undefined && decimal === '.' && !group && sign === 'leading';
}

export interface JsonMember {
  /** All that comes before the value, such as `{"id":` or `,`. */
  readonly label: string;
  /** What a `JsonWriter` wrote. */
  readonly texts: Vector;
  readonly isString: boolean;
}

/** Each row's members and then `closing`, the rows back to back in memory. */
export function joinJson(heap: Heap, rows: number, members: readonly JsonMember[], closing: string): Vector {
  const end = heap.constant(closing);
  let bytes = rows * end.size;
  const table = members.flatMap(({ label, texts, isString }) => {
    const { address, size } = heap.constant(label);
    bytes += texts.byteBound * LONGEST_ESCAPE + rows * (size + NULL_BYTES);
    return [texts.cells, address, size, Number(isString)];
  });
  const [words, text, joined] = [heap.scratchWords(table), heap.scratch(bytes), Vector.allocate(heap, rows)];
  heap.kernels.writeObjects(words, members.length, rows, end.address, end.size, text, joined.cells);
  return joined;
}
