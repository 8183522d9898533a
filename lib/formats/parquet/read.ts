import { stringColumn } from '../../columns/column';
import { DataError, quote } from '../../columns/errors';
import { firstDuplicate, NameIndex } from '../../columns/names';
import type { InputFormat, ReadLimits, ReadOptions, Source } from '../input-format';
import { type Footer, readFooter } from './footer';
import { planReading } from './read-types';
import { type FileColumn, RowGroupReader } from './row-group';

/** The row groups to read; `to` is excluded. Any range of them can be read by itself. */
export interface ParquetLayout {
  readonly from: number;
  readonly to: number;
}

export const parquetInput: InputFormat<ParquetLayout> = {
  async inspect(source, options, { limits }) {
    if (source.size === 0) return { columns: [], layout: { from: 0, to: 0 } };
    const footer = await readFooter(source);
    const columns = planColumns(source, footer, options, limits).map(({ column }) => column);
    return { columns, layout: { from: 0, to: footer.row_groups.length } };
  },

  async *read(source, { from, to }, options, context) {
    const footer = await readFooter(source);
    const reader = new RowGroupReader(source, planColumns(source, footer, options, context.limits), context);
    let line = 1;
    for (const [index, group] of footer.row_groups.slice(0, to).entries()) {
      if (index >= from) yield* reader.read(group, line);
      line += Number(group.num_rows);
    }
  },
};

function planColumns({ path }: Source, { root }: Footer, options: ReadOptions, limits: ReadLimits): FileColumn[] {
  const names = root.children.map(({ element }) => element.name);
  if (names.length > limits.columns) {
    const reason = `the file has ${names.length} columns, and the limit is ${limits.columns}; raise limits.columns`;
    throw new DataError(reason, { path });
  }
  const twice = firstDuplicate(names);
  if (twice !== undefined) throw new DataError(`two columns are named ${quote(twice)}; rename one`, { path });
  const index = new NameIndex(names);
  const fieldAt = new Map(
    options.fields.flatMap((field) => [field.name, ...(field.aliases ?? [])].map((name) => [index.find(name), field])),
  );
  return root.children.map((node, position) => {
    const { name } = node.element;
    const field = fieldAt.get(position);
    if (!field && options.unknownColumns === 'drop') return { column: stringColumn(name), schemaPath: [root, node] };
    const reading = planReading(node, field);
    if (typeof reading !== 'string') return { column: { name, ...reading.column }, schemaPath: [root, node], reading };
    const mend = 'store it as text, or list only the other columns under fields and set unknownColumns: drop';
    throw new DataError(`it holds ${reading}, which no column type can; ${mend}`, { path, column: name });
  });
}
