import { type Batch, slicesFor } from '../../columns/batch';
import { stringColumn } from '../../columns/column';
import { CELL_BYTES, Vector } from '../../columns/vector';
import { pad } from '../../values/text/text';
import type { InputFormat, InspectContext, ReadContext, ReadOptions } from '../input-format';
import { type BodyStart, Head, TITLE_LINES } from '../text/head';
import { readRecords, WHOLE_LINES } from '../text/records';
import { splitText } from '../text/span';
import { isBlank, LineLayout } from './layout';

export const fixedInput: InputFormat<BodyStart> = {
  inspect: (source, options, context) =>
    Head.inspect(source, options, context, async (head) => {
      await head.skipLeadingLines();
      const first = await head.skipEmptyLines((line) => (options.header || options.skipEmptyRows) && isBlank(line));
      if (first && options.header) await skipHeader(head, options, context);
      return { columns: first ? options.fields.map(({ name }) => stringColumn(name)) : [], layout: head.body };
    }),

  splitOffsets: splitText,

  async *read(source, body, options, context) {
    const layout = new LineLayout(options.fields);
    for await (const lines of readRecords(source, body, WHOLE_LINES, options, context)) {
      const growth = layout.length + layout.widths.length * CELL_BYTES;
      for (const slice of slicesFor(lines, growth)) yield fieldsOf(slice, layout, context);
    }
  },
};

/** `fields` names the columns by position, so the header is only found and skipped. */
async function skipHeader(head: Head, { fields, skipLines }: ReadOptions, context: InspectContext): Promise<void> {
  const layout = new LineLayout(fields);
  const lines = await head.peekLines(skipLines === undefined ? 1 + TITLE_LINES : 1);
  const titles = lines.findIndex((line) => layout.isHeader(line.text));
  const { line: top } = head.window;
  if (titles > 0) head.warnOfTitles(top + titles);
  const doubt = `took line ${top} as the header, though it lacks the names in fields; check header and skipLines`;
  if (titles < 0) context.warn('header-guessed', doubt);
  for (const line of lines.slice(0, Math.max(titles, 0) + 1)) head.skip(line, isBlank(line.text));
}

function fieldsOf(batch: Batch, layout: LineLayout, context: ReadContext): Batch {
  const lines = batch.vector(0);
  const { vectors, wrongLength } = cutLines(lines, layout);
  if (wrongLength.size === 0) return batch.with(vectors);
  const kept = batch.where((row) => {
    const error = wrongLength.has(row) && layout.errorOf(lines.text(row));
    if (error) context.badRecord(batch.origin(row).line, lines.text(row), error);
    return !error;
  });
  const filled = pad(kept.vector(0), { length: layout.length, fill: ' ', align: 'left' });
  return kept.with(cutLines(filled, layout).vectors);
}

function cutLines(
  { heap, rows, cells }: Vector,
  { widths }: LineLayout,
): { vectors: Vector[]; wrongLength: Set<number> } {
  const vectors = widths.map(() => Vector.allocate(heap, rows));
  const columns = heap.scratchWords(vectors.map((vector) => vector.cells));
  const listed = heap.scratch(rows * 4);
  const count = heap.kernels.cutFields(cells, rows, heap.scratchWords(widths), columns, widths.length, listed);
  return { vectors, wrongLength: new Set(heap.words.subarray(listed >> 2, (listed >> 2) + count)) };
}
