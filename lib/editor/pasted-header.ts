// Reads the column names that a user pastes: a header line, a spreadsheet's row, or one name on each line.
import { readingJob } from '../authoring/init/profile';
import { DataError } from '../columns/errors';
import { csvInput } from '../formats/csv/read';
import { SEPARATORS } from '../formats/csv/separator';
import type { InputOptions } from '../job/schema/inputs';
import { Heap } from '../kernels/heap';
import { HttpError } from './request';

const QUOTED_NAME = /(?<=^|[,;|\t]) *(?:"[^"]*")+/gm;
const QUOTED_NAME_OR_LINE_BREAK = new RegExp(`(${QUOTED_NAME.source})|[\\r\\n]+(?:[ \\t]+$[\\r\\n]+)*`, 'gm');

/** The text as the start of a CSV file, with its separator if the way that it was pasted tells. */
function asCsv(text: string): { text: string; separator?: string } {
  const lines = text
    .replace(QUOTED_NAME, 'name')
    .split(/[\r\n]/)
    .filter((line) => line.trim() !== '');
  // A spreadsheet puts tabs between cells, and no quotes around a comma.
  if (lines[0]?.includes('\t')) return { text, separator: '\t' };
  const hasRowsBelow = SEPARATORS.some((separator) => lines.every((line) => line.includes(separator)));
  if (lines.length < 2 || hasRowsBelow) return { text };
  return { text: text.trim().replace(QUOTED_NAME_OR_LINE_BREAK, (_, quoted) => quoted ?? '\t'), separator: '\t' };
}

/** The names that a run would read from such a header. */
export async function namesInHeader(pasted: string): Promise<string[]> {
  const { text, separator } = asCsv(pasted);
  const { inputs, limits } = readingJob({ path: 'header', separator });
  const bytes = Buffer.from(text);
  const source = {
    path: 'the header',
    size: bytes.length,
    seekable: false,
    async *chunks() {
      yield bytes;
    },
  };
  const context = { heap: new Heap(), limits, expected: [], warn: () => {} };
  const { columns } = await csvInput.inspect(source, inputs[0] as InputOptions, context).catch((error) => {
    if (!(error instanceof DataError)) throw error;
    // The engine's advice names the keys of an input, which a pasted header does not have.
    const advice = error.code === 'ambiguous-separator' ? '; put quotes around a name that holds one' : '';
    throw new HttpError(422, error.message.replace(/; [^;]*$/, advice));
  });
  const names = columns.map(({ name }) => name);
  if (names.length === 0) throw new HttpError(422, 'the header names no column');
  if (names.includes('')) throw new HttpError(422, `column ${names.indexOf('') + 1} of the header has no name`);
  return names;
}
