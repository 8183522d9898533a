import { planEach } from '../../columns/errors';
import { Vector } from '../../columns/vector';
import { convertRows } from '../../values/convert/rows';
import type { WriteContext } from '../../values/line/field-writer';
import { addedBytesOf } from '../../values/line/line';
import { type OutputFormat, planNamedFields } from '../output-format';
import { ParquetEncoder, SIZE_BYTES } from './encoder';
import { planColumnWriter } from './write-types';

export const parquetOutput: OutputFormat = (columns, options) => {
  const fields = planNamedFields(columns, options);
  const stored = planEach(['fields'], fields, (field, position) => {
    const { index, column } = field;
    const writer = planColumnWriter(field, options.fields?.[position] ?? { name: column.name });
    const prepare = writer.prepare && convertRows(column, writer.prepare);
    function write(source: Vector, context: WriteContext): Vector {
      if (column.type === 'string') return field.write(source, context);
      const values = field.convert(source, context.errors);
      return prepare?.(values, context.errors) ?? values;
    }
    return { ...writer, name: column.name, index, write };
  });

  return {
    fields,
    addedBytes: addedBytesOf(fields),
    write(batch, context) {
      const { heap, rows } = batch;
      const vectors = stored.map(({ index, write }) => write(batch.vector(index), context));
      const cells = heap.scratchWords(vectors.map((vector) => vector.cells));
      const bytes = vectors.reduce((sum, vector) => sum + vector.byteBound + rows * SIZE_BYTES, rows * SIZE_BYTES);
      const written = Vector.allocate(heap, rows);
      heap.kernels.writeSizedRows(cells, vectors.length, rows, heap.scratch(bytes), written.cells);
      return written;
    },
    encoder: () => new ParquetEncoder(stored, options.compression === 'gzip' ? 'GZIP' : 'SNAPPY'),
  };
};
