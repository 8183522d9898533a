// What a line says about its file's separator.
import type { Address } from '../../kernels/heap';
import type { ReadOptions } from '../input-format';
import { CR, LF } from '../text/lines';
import type { TextWindow } from '../text/window';

/** Hive's separator. No text holds it by chance. */
const CTRL_A = '\x01';
const SPACE = 32;
const BAR = '|'.charCodeAt(0);
/** What stands on both sides of a separator such as `~|~`. */
const WRAPPERS = new Set(Buffer.from('~^*@'));

export const SEPARATORS = [',', ';', '\t', '|', CTRL_A];

/** A tab is hard to type, in a job file as in a parameter. */
export const givenSeparator = ({ separator }: ReadOptions): string | undefined =>
  separator === '\\t' ? '\t' : separator;

/** Excel's first line, `sep=;`, which it may itself have quoted or filled up with separators. */
export const declaredSeparator = (line: string): string | undefined => /^"?sep=(.)"?[ ,;\t]*$/iu.exec(line)?.[1];

export function isEmptyRow(line: string, separator: string | undefined): boolean {
  if (separator === undefined) return /^[ ,;\t|]*$/.test(line.replaceAll(CTRL_A, ''));
  return /^ *$/.test(line.replaceAll(separator, ''));
}

/** The usual separators that one record holds outside quotes. It is valid until the window is filled. */
export class SeparatorSurvey {
  private readonly places = new Map<string, Address[]>();

  constructor(
    private readonly window: TextWindow,
    private readonly start: Address,
    enclosure: string,
  ) {
    const text = window.heap.bytes.subarray(0, window.end);
    const quote = Buffer.from(enclosure);
    for (const candidate of SEPARATORS) if (candidate !== enclosure) this.places.set(candidate, []);
    // A quote opens only at the start of a field, or again right after it closed.
    let mayOpen = true;
    for (let at = start; at < text.length && text[at] !== LF && text[at] !== CR; at++) {
      if (mayOpen && text[at] === quote[0] && text.subarray(at, at + quote.length).equals(quote)) {
        const closing = text.indexOf(quote, at + quote.length);
        if (closing < 0) break;
        at = closing + quote.length - 1;
        continue;
      }
      const places = this.places.get(String.fromCharCode(text[at] as number));
      places?.push(at);
      mayOpen = places !== undefined || (mayOpen && text[at] === SPACE);
    }
  }

  count(separator: string): number {
    return this.places.get(separator)?.length ?? 0;
  }

  /** None, one, or several that tie. */
  get commonest(): string[] {
    if (this.count(CTRL_A) > 0) return [CTRL_A];
    const most = Math.max(1, ...SEPARATORS.map((candidate) => this.count(candidate)));
    return SEPARATORS.filter((candidate) => this.count(candidate) === most);
  }

  /** Whether a space follows each one. An editor may have stripped that of one that ends the line. */
  isSpaced(separator: string): boolean {
    const next = (this.places.get(separator) ?? []).map((at) => this.byteAt(at + 1));
    return next.includes(SPACE) && next.every((byte) => byte === SPACE || byte === LF || byte === CR);
  }

  /** The longer separator, such as `~|~` or `||`, that each one seems to be part of. */
  longer(separator: string): string | undefined {
    const places = this.places.get(separator) ?? [];
    const [first] = places;
    if (first === undefined) return undefined;
    const isWrapped = (at: Address) => WRAPPERS.has(this.byteAt(at - 1)) && WRAPPERS.has(this.byteAt(at + 1));
    if (places.every(isWrapped)) return this.window.heap.bytes.toString('latin1', first - 1, first + 2);
    const isDoubled = (at: Address) => this.byteAt(at - 1) === BAR || this.byteAt(at + 1) === BAR;
    return separator === '|' && places.every(isDoubled) ? '||' : undefined;
  }

  private byteAt(at: Address): number {
    return at < this.start || at >= this.window.end ? LF : (this.window.heap.bytes[at] as number);
  }
}
