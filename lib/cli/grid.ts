// Shows users' values on a terminal: aligned, truncated to fit, and with invisible characters escaped.
import stringWidth from 'string-width';

const NULL = '∅';
const GAP = '  ';
/** Columns that do not fit at this width move to a new block, below the others. */
const MIN_CELL_WIDTH = 28;
const MAX_CELL_WIDTH = 200;

/** The zero-width joiner is not escaped, since emoji and some scripts need it. */
const INVISIBLE = /(?![ \u200d])[\p{Cc}\p{Cf}\p{Z}]/gu;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Unlimited for a pipe, unless `COLUMNS` says otherwise. */
export const screenWidth = (): number =>
  Number(process.env.COLUMNS) || (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;

export const escapeInvisible = (text: string): string =>
  text.replace(INVISIBLE, (one) => ESCAPES[one] ?? `\\u${one.codePointAt(0)?.toString(16).padStart(4, '0')}`);

/** Quotes a value that could be mistaken for another, such as one with a trailing space. */
export function displayValue(value: string | null): string {
  if (value === null) return NULL;
  // A cell may hold megabytes, of which little is shown.
  const text = value.slice(0, 16 * MAX_CELL_WIDTH);
  const isPlain = escapeInvisible(text) === text && !/^ | $|^".*"$/s.test(text) && text !== NULL;
  return isPlain ? text : `"${escapeInvisible(text.replace(/["\\]/g, '\\$&'))}"`;
}

export function truncate(width: number, text: string): string {
  if (text.length <= 16 * width && stringWidth(text) <= width) return text;
  let [kept, used] = ['', 1];
  for (const { segment } of new Intl.Segmenter('en').segment(text.slice(0, 16 * width))) {
    used += stringWidth(segment);
    if (used > width) break;
    kept += segment;
  }
  return `${kept}…`;
}

export interface GridColumn {
  readonly head: readonly string[];
  readonly cells: readonly string[];
  readonly alignsRight?: boolean;
}

const total = (numbers: readonly number[]): number => numbers.reduce((sum, number) => sum + number, 0);

/** The `key` column starts every block of columns. */
export function grid(key: GridColumn, columns: readonly GridColumn[], width: number): string {
  const widthOf = ({ head, cells }: GridColumn) =>
    [...head, ...cells].reduce((max, text) => Math.max(max, stringWidth(text)), 0);
  const keyWidth = Math.min(widthOf(key), MIN_CELL_WIDTH);
  const room = width - keyWidth;
  const natural = columns.map(widthOf);
  let widest = MAX_CELL_WIDTH;
  while (widest > MIN_CELL_WIDTH && total(natural.map((each) => Math.min(each, widest) + GAP.length)) > room) widest--;
  widest = Math.max(2, Math.min(widest, room - GAP.length));

  const blocks: string[][] = [];
  let left = 0;
  for (const [index, column] of columns.entries()) {
    const size = Math.min(natural[index] as number, widest);
    const startsBlock = size + GAP.length > left;
    const lines = (startsBlock ? undefined : blocks.pop()) ?? linesOf(key, keyWidth);
    blocks.push(linesOf(column, size).map((text, line) => lines[line] + GAP + text));
    left = (startsBlock ? room : left) - size - GAP.length;
  }
  return blocks.map((lines) => lines.map((line) => line.trimEnd()).join('\n')).join('\n\n');
}

function linesOf({ head, cells, alignsRight }: GridColumn, width: number): string[] {
  return [...head, '─'.repeat(width), ...cells].map((whole) => {
    const text = truncate(width, whole);
    const fill = ' '.repeat(Math.max(0, width - stringWidth(text)));
    return alignsRight ? fill + text : text + fill;
  });
}

/** A list, with line breaks between its items where the width needs them. */
export function wrapList(items: readonly string[], indent: string, width: number): string {
  const lines: string[] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const item of items) {
    const size = stringWidth(item) + ', '.length;
    const fits = used + size <= width;
    lines.push(fits ? `${lines.pop()}, ${item}` : indent + item);
    used = (fits ? used : indent.length) + size;
  }
  return lines.join(',\n');
}
