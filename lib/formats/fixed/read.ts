import { type Batch, slicesFor } from '../../columns/batch';
import { stringColumn } from '../../columns/column';
import { CELL_BYTES, Vector } from '../../columns/vector';
import { pad } from '../../values/text/text';
import type { InputFormat, InspectContext, ReadContext, ReadOptions } from '../input-format';
import { type BodyStart, Head, TITLE_LINES } from '../text/head';
import { readRecords, WHOLE_LINES } from '../text/records';
import { textEdges } from '../text/span';
import { isBlank, LineLayout } from './layout';

export const fixedInput: InputFormat<BodyStart> = {
  inspect: (source, options, context) =>
    Head.inspect(source, options, context, async (head) => {
      await head.passSkipLines();
      const first = await head.passEmptyLines((line) => (options.header || options.skipEmptyRows) && isBlank(line));
      if (first && options.header) await passHeader(head, options, context);
      return { columns: first ? options.fields.map(({ name }) => stringColumn(name)) : [], layout: head.body };
    }),

  splitOffsets: textEdges,

  async *read(source, body, options, context) {
    const layout = new LineLayout(options.fields);
    for await (const lines of readRecords(source, body, WHOLE_LINES, options, context)) {
      const growth = layout.length + layout.widths.length * CELL_BYTES;
      for (const slice of slicesFor(lines, growth)) yield fieldsOf(slice, layout, context);
    }
  },
};

/** `fields` names the columns by position, so the header is only looked for, and passed. */
async function passHeader(head: Head, { fields, skipLines }: ReadOptions, context: InspectContext): Promise<void> {
  const layout = new LineLayout(fields);
  const lines = await head.peekLines(skipLines === undefined ? 1 + TITLE_LINES : 1);
  const titles = lines.findIndex((line) => layout.isHeader(line.text));
  const header = `took line ${head.window.line + Math.max(titles, 0)} as the header`;
  if (titles > 0)
    context.warn('header-guessed', `${header}, and passed over the lines above; skipLines makes that explicit`);
  if (titles < 0)
    context.warn('header-guessed', `${header}, though it lacks the names in fields; check header and skipLines`);
  for (const line of lines.slice(0, Math.max(titles, 0) + 1)) head.pass(line, isBlank(line.text));
}

function fieldsOf(batch: Batch, layout: LineLayout, context: ReadContext): Batch {
  const lines = batch.vector(0);
  const { vectors, misfits } = cutLines(lines, layout);
  if (misfits.size === 0) return batch.with(vectors);
  const kept = batch.where((row) => {
    const fault = misfits.has(row) && layout.faultOf(lines.text(row));
    if (fault) context.badRecord(batch.origin(row).line, lines.text(row), fault);
    return !fault;
  });
  const filled = pad(kept.vector(0), { length: layout.length, fill: ' ', align: 'left' });
  return kept.with(cutLines(filled, layout).vectors);
}

function cutLines({ heap, rows, cells }: Vector, { widths }: LineLayout): { vectors: Vector[]; misfits: Set<number> } {
  const vectors = widths.map(() => Vector.allocate(heap, rows));
  const columns = heap.scratchWords(vectors.map((vector) => vector.cells));
  const listed = heap.scratch(rows * 4);
  const count = heap.kernels.cutFields(cells, rows, heap.scratchWords(widths), columns, widths.length, listed);
  return { vectors, misfits: new Set(heap.words.subarray(listed >> 2, (listed >> 2) + count)) };
}
