import type { Column } from '../../columns/column';
import { joinJson, planJsonWriter } from '../../values/line/json-writer';
import { addedBytesOf } from '../../values/line/line';
import { type OutputFormat, planNamedFields } from '../output-format';

export const jsonlOutput: OutputFormat = (columns, options) => {
  const fields = planNamedFields(columns, options).map(({ index, column }, position) => ({
    index,
    label: `${position === 0 ? '{' : ','}${JSON.stringify(column.name)}:`,
    ...planJsonWriter(columns[index] as Column, options.fields?.[position], options),
  }));
  const labels = fields.map(({ label }) => label).join('');
  options.charset?.require(labels);

  return {
    fields,
    addedBytes: addedBytesOf(fields, labels),
    write(batch, context) {
      const members = fields.map(({ index, label, isString, write }) => {
        return { label, isString, texts: write(batch.vector(index), context) };
      });
      return joinJson(batch.heap, batch.rows, members, `}${options.ending}`);
    },
  };
};
