import type { Column } from '../../columns/column';
import { joinJson, planJsonWriter } from '../../values/line/json-writer';
import { type OutputFormat, planNamedFields } from '../output-format';

export const jsonlOutput: OutputFormat = (columns, options) => {
  const fields = planNamedFields(columns, options).map(({ index, column }, position) => ({
    index,
    label: `${position === 0 ? '{' : ','}${JSON.stringify(column.name)}:`,
    ...planJsonWriter(columns[index] as Column, options.fields?.[position], options),
  }));
  options.charset?.require(fields.map(({ label }) => label).join(''));

  return {
    fields,
    write(batch, context) {
      const members = fields.map(({ index, label, isString, write }) => {
        return { label, isString, texts: write(batch.vector(index), context) };
      });
      return joinJson(batch.heap, batch.rows, members, `}${options.ending}`);
    },
  };
};
