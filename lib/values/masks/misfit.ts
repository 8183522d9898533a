/** Why a text is not a value. It is returned, not thrown, since the next mask in a list may fit. */
export class Misfit {
  constructor(
    readonly cause?: string,
    readonly hint?: string,
  ) {}
}

/** Text that does not have the shape at all. */
export const NO_FIT = new Misfit();

export type Parse<T> = (text: string) => T | Misfit;

/** Tries each parser in turn, on the text as it is and then trimmed. Of the misfits, the first with a cause is kept. */
export function firstFit<T>(parsers: readonly Parse<T>[]): Parse<T> {
  return (text) => {
    const trimmed = text.trim();
    let misfit = NO_FIT;
    for (const parse of parsers) {
      const asItIs = parse(text);
      const result = asItIs instanceof Misfit && trimmed !== text ? parse(trimmed) : asItIs;
      if (!(result instanceof Misfit)) return result;
      if (misfit === NO_FIT) misfit = result === NO_FIT ? (asItIs as Misfit) : result;
    }
    return misfit;
  };
}

export const fits = <T>(parse: Parse<T>, text: string): boolean => !(parse(text) instanceof Misfit);

export function digitsEnd(text: string, from: number, limit = text.length): number {
  let at = from;
  while (at < limit && text.charCodeAt(at) >= 48 && text.charCodeAt(at) <= 57) at++;
  return at;
}
