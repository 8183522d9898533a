/** Why a text cannot be parsed. It is returned, not thrown, since the next mask in a list may fit. */
export class ParseFailure {
  constructor(
    readonly cause?: string,
    readonly hint?: string,
  ) {}
}

/** Text that does not have the shape at all. */
export const NO_MATCH = new ParseFailure();

export type Parse<T> = (text: string) => T | ParseFailure;

/** Tries each parser in turn, on the text as it is and then trimmed. If all fail, gives the first failure with a cause. */
export function firstFit<T>(parsers: readonly Parse<T>[]): Parse<T> {
  return (text) => {
    const trimmed = text.trim();
    let failure = NO_MATCH;
    for (const parse of parsers) {
      const asItIs = parse(text);
      const result = asItIs instanceof ParseFailure && trimmed !== text ? parse(trimmed) : asItIs;
      if (!(result instanceof ParseFailure)) return result;
      if (failure === NO_MATCH) failure = result === NO_MATCH ? (asItIs as ParseFailure) : result;
    }
    return failure;
  };
}

export const fits = <T>(parse: Parse<T>, text: string): boolean => !(parse(text) instanceof ParseFailure);

export function digitsEnd(text: string, from: number, limit = text.length): number {
  let at = from;
  while (at < limit && text.charCodeAt(at) >= 48 && text.charCodeAt(at) <= 57) at++;
  return at;
}
