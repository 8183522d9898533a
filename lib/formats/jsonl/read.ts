import { type Batch, slicesFor } from '../../columns/batch';
import { stringColumn } from '../../columns/column';
import { CELL_BYTES } from '../../columns/vector';
import type { InputFormat, ReadContext } from '../input-format';
import { type BodyStart, Head } from '../text/head';
import { readRecords, WHOLE_LINES } from '../text/records';
import { splitText } from '../text/span';
import { findKeys } from './find-keys';
import { KeyTable } from './key-table';
import { ScannedObjects } from './objects';
import { columnsOf, type KeyColumns, mergeSpellings, withoutDropped } from './spellings';

interface JsonLayout extends BodyStart, KeyColumns {}

const isBlank = (line: string): boolean => /^[ \t]*$/.test(line);

export const jsonlInput: InputFormat<JsonLayout> = {
  inspect: (source, options, context) =>
    Head.inspect(source, options, context, async (head) => {
      await head.skipLeadingLines();
      const first = await head.skipEmptyLines((line) => options.skipEmptyRows && isBlank(line));
      await refuseJsonDocument(head);
      const found = first ? (context.names ?? (await findKeys(source, head.body, options, context))) : [];
      // A trailer with no rows above it must still be verified.
      const hasOnlyTrailer = first && options.trailer && found.length === 0;
      const columns = columnsOf(
        hasOnlyTrailer ? options.fields.map(({ name }) => name) : withoutDropped(found, options),
        options.fields,
      );
      const names = columns.keys.slice(0, columns.keys.length - (columns.mergedInto?.length ?? 0));
      return { columns: names.map(stringColumn), layout: { ...head.body, ...columns } };
    }),

  async namesIn(source, options, context, span) {
    const { layout: body } = await jsonlInput.inspect(source, options, { ...context, sample: true });
    const from = span.from && span.from.offset > body.offset ? span.from : undefined;
    return findKeys(source, body, options, { ...context, span: { ...span, from } });
  },

  splitOffsets: splitText,

  async *read(source, layout, options, context) {
    const table = new KeyTable(context.heap, layout.keys);
    try {
      for await (const lines of readRecords(source, layout, WHOLE_LINES, options, context)) {
        for (const slice of slicesFor(lines, layout.keys.length * CELL_BYTES)) {
          const values = valuesOf(slice, table, options.skipEmptyRows, context);
          yield values.with(mergeSpellings(values.vectors, layout.mergedInto));
        }
      }
    } finally {
      table.release();
    }
  },
};

async function refuseJsonDocument(head: Head): Promise<void> {
  const start = (await head.peekLines(2)).map((line) => line.text).join('\n');
  const refuse = (kind: string, filter: string) => {
    const reason = `this is ${kind}, not JSON Lines; put each object on one line, as jq -c '${filter}' does`;
    return head.window.error('wrong-format', reason);
  };
  if (/^\s*\[\s*(\{|\]?$)/.test(start)) throw refuse('one JSON array', '.[]');
  if (/^\s*\{([^\n]*[,{[])?\s*\n\s*"/.test(start)) throw refuse('JSON spread over several lines', '.');
}

function valuesOf(batch: Batch, table: KeyTable, skipsEmptyRows: boolean, context: ReadContext): Batch {
  const lines = batch.vector(0);
  const objects = new ScannedObjects(lines);
  const { vectors, repeats } = table.spread(objects);
  if (objects.wrongLines + repeats.size === 0) return batch.with(vectors);
  return batch.with(vectors).where((row) => {
    const column = repeats.get(row);
    const reason = column === undefined ? objects.reason(row) : 'the object has this key twice; remove one';
    if (reason === undefined) return true;
    const line = lines.text(row);
    if (!isBlank(line)) context.badRecord(batch.origin(row).line, line, { code: 'invalid-json', column, reason });
    else if (skipsEmptyRows) context.countSkipped(1);
    else return true;
    return false;
  });
}
