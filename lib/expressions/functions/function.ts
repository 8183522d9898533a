import type { Term } from '../term';
import { requireType } from '../types';
/** A function, described once: validation, the reference page and the editor's hints all come from here. */
export interface Described {
  /** Such as `substr(text, start[, length])`. How many arguments it takes is read from this. */
  readonly signature: string;
  readonly summary: string;
  /** An expression, and the text of its result. A test holds the two together. */
  readonly example: readonly [expression: string, result: string];
}

/** There are as many arguments as the signature allows, so an optional one must be given a default. */
export type Arguments = readonly [Term, Term, Term, ...Term[]];

export interface ScalarFunction extends Described {
  /** Throws a `JobError` for arguments of the wrong type. */
  bind(args: Arguments, name: string): Term;
}

export const nameOf = ({ signature }: Described): string => signature.slice(0, signature.indexOf('('));

export function arityOf({ signature }: Described): { readonly min: number; readonly max: number } {
  const count = (text: string) => text.match(/[\w'$*][^,[\]]*/g)?.length ?? 0;
  const parameters = signature.slice(signature.indexOf('(') + 1, -1);
  return {
    min: count(parameters.replace(/\[.*/, '')),
    max: parameters.includes('…') ? Number.POSITIVE_INFINITY : count(parameters),
  };
}

export const define = (
  signature: string,
  summary: string,
  example: Described['example'],
  bind: ScalarFunction['bind'],
): ScalarFunction => ({ signature, summary, example, bind });

/** For a function of text alone. */
export const ofTexts =
  (bind: (args: Arguments) => Term): ScalarFunction['bind'] =>
  (args, name) =>
    bind(args.map((arg) => requireType(arg, 'string', name)) as readonly Term[] as Arguments);
