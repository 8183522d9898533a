// Users' values on a terminal: aligned, cut to fit, and with nothing invisible in them.
import stringWidth from 'string-width';

const NULL = '∅';
const GAP = '  ';
/** Cells are cut to no less than this, and columns that still do not fit go below the others. */
const NARROWEST_CELL = 28;
const WIDEST_CELL = 200;

/** The joiner is left alone, since emoji and some scripts are spelled with it. */
const INVISIBLE = /(?![ \u200d])[\p{Cc}\p{Cf}\p{Z}]/gu;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Unlimited for a pipe, unless `COLUMNS` says otherwise. */
export const screenWidth = (): number =>
  Number(process.env.COLUMNS) || (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;

export const visible = (text: string): string =>
  text.replace(INVISIBLE, (one) => ESCAPES[one] ?? `\\u${one.codePointAt(0)?.toString(16).padStart(4, '0')}`);

/** In quotes if it could be taken for another value. */
export function shownValue(value: string | null): string {
  if (value === null) return NULL;
  // A cell may hold megabytes, of which little is shown.
  const text = value.slice(0, 16 * WIDEST_CELL);
  const isPlain = visible(text) === text && !/^ | $|^".*"$/s.test(text) && text !== NULL;
  return isPlain ? text : `"${visible(text.replace(/["\\]/g, '\\$&'))}"`;
}

export function cutTo(width: number, text: string): string {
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
    [...head, ...cells].reduce((most, text) => Math.max(most, stringWidth(text)), 0);
  const keyWidth = Math.min(widthOf(key), NARROWEST_CELL);
  const room = width - keyWidth;
  const natural = columns.map(widthOf);
  let widest = WIDEST_CELL;
  while (widest > NARROWEST_CELL && total(natural.map((each) => Math.min(each, widest) + GAP.length)) > room) widest--;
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
    const text = cutTo(width, whole);
    const fill = ' '.repeat(Math.max(0, width - stringWidth(text)));
    return alignsRight ? fill + text : text + fill;
  });
}

/** A list, with line breaks between its items where the width needs them. */
export function wrapped(items: readonly string[], indent: string, width: number): string {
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
