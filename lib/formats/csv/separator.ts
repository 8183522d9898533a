import type { Address } from '../../kernels/heap';
import { CR, LF, type TextWindow } from '../text/window';

export const SEPARATORS = [',', ';', '\t', '|'];

/** Excel's first line, `sep=;`, which it may itself have quoted or filled up with separators. */
export const declaredSeparator = (line: string): string | undefined => /^"?sep=(.)"?[ ,;\t]*$/iu.exec(line)?.[1];

export const isEmptyRow = (line: string, separator: string | undefined): boolean =>
  separator === undefined ? /^[ ,;\t|]*$/.test(line) : /^ *$/.test(line.replaceAll(separator, ''));

/** The candidates that are commonest outside quotes in the record at `start`: none, one, or several that tie. */
export function commonestSeparators(window: TextWindow, start: Address, enclosure: string): string[] {
  const text = window.heap.bytes.subarray(0, window.end);
  const quote = Buffer.from(enclosure);
  const counts = new Map(SEPARATORS.filter((candidate) => candidate !== enclosure).map((candidate) => [candidate, 0]));
  // A quote opens only at the start of a field, or again right after it closed.
  let mayOpen = true;
  for (let at = start; at < text.length && text[at] !== LF && text[at] !== CR; at++) {
    if (mayOpen && text[at] === quote[0] && text.subarray(at, at + quote.length).equals(quote)) {
      const closing = text.indexOf(quote, at + quote.length);
      if (closing < 0) break;
      at = closing + quote.length - 1;
      continue;
    }
    const character = String.fromCharCode(text[at] as number);
    const count = counts.get(character);
    if (count !== undefined) counts.set(character, count + 1);
    mayOpen = count !== undefined || (mayOpen && character === ' ');
  }
  const most = Math.max(1, ...counts.values());
  return SEPARATORS.filter((candidate) => counts.get(candidate) === most);
}
