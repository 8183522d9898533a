import { type Column, isNumeric } from '../../columns/column';
import { Vector } from '../../columns/vector';
import { planFieldWriter } from '../../values/line/field-writer';
import { type LineField, writeFields } from '../../values/line/line';
import type { WrittenField } from '../../values/options/line-options';
import { without } from '../../values/options/merge-options';
import { type OutputFormat, planNamedFields } from '../output-format';

/** `\u0001` for one byte. */
const LONGEST_ESCAPE = 6;
const NULL_BYTES = 4;

interface Member extends LineField {
  readonly isString: boolean;
}

export const jsonlOutput: OutputFormat = (columns, options) => {
  const fields = planNamedFields(columns, options).map((field, position): Member => {
    const { index, column } = field;
    const entry = options.fields?.[position] ?? { name: column.name };
    if (!isBareNumber(column, entry)) return { ...field, isString: column.type !== 'boolean' };
    // A JSON number ignores the separators that the input used.
    const source = without(columns[index] as Column, 'decimal', 'group', 'impliedDecimals');
    return { index, ...planFieldWriter(source, entry, options), isString: false };
  });
  const labels = fields.map(({ column }, position) => `${position === 0 ? '{' : ','}${JSON.stringify(column.name)}:`);
  options.charset?.require(labels.join(''));
  const closing = `}${options.ending}`;
  const rowBytes = Buffer.byteLength(labels.join('') + closing) + fields.length * NULL_BYTES;

  return {
    fields,
    write(batch, context) {
      const { heap, rows } = batch;
      const vectors = writeFields(fields, batch, context);
      const members = heap.scratchWords(
        vectors.flatMap((vector, position) => {
          const { address, size } = heap.constant(labels[position] as string);
          return [vector.cells, address, size, Number(fields[position]?.isString)];
        }),
      );
      const valueBytes = vectors.reduce((sum, vector) => sum + vector.byteBound, 0);
      const text = heap.scratch(valueBytes * LONGEST_ESCAPE + rows * rowBytes);
      const lines = Vector.allocate(heap, rows);
      const { address, size } = heap.constant(closing);
      heap.kernels.writeObjects(members, fields.length, rows, address, size, text, lines.cells);
      return lines;
    },
  };
};

/** A mask, zero padding or other separators would make text that is not a JSON number. */
const isBareNumber = ({ type, format }: Column, { length, decimal = '.', group }: WrittenField): boolean =>
  isNumeric(type) && !format && length === undefined && decimal === '.' && !group;
