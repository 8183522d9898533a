// The texts that stand for true and false.
import type { Column } from '../../columns/column';
import { JobError, quote } from '../../columns/errors';
import { type Parse, ParseFailure } from '../masks/parse';
import type { Kernel } from './kernel';

const USUAL_TRUE = ['true', 't', 'yes', 'y', '1'];
const USUAL_FALSE = ['false', 'f', 'no', 'n', '0'];
/** The kernels only point at constants, but report a row as done by an address. */
const ROOM = { perRow: 1 };

const folded = (text: string): string => text.trim().toLowerCase();

/** A usual text gives way if the other list claims it, as `falseIf: "1"` does. */
function textsOf({ trueIf, falseIf }: Column): Record<'true' | 'false', readonly string[]> {
  const isIn = (texts: readonly string[] | undefined, text: string) => texts?.map(folded).includes(folded(text));
  const both = trueIf?.find((text) => isIn(falseIf, text));
  if (both !== undefined)
    throw JobError.at(['falseIf'], 'invalid-option', `${quote(both)} is under trueIf too; keep one`);
  return {
    true: trueIf ?? USUAL_TRUE.filter((text) => !isIn(falseIf, text)),
    false: falseIf ?? USUAL_FALSE.filter((text) => !isIn(trueIf, text)),
  };
}

/** Each text, folded, with its canonical value. */
const readings = (column: Column): [text: string, value: string][] =>
  Object.entries(textsOf(column)).flatMap(([value, texts]) =>
    texts.map((text): [string, string] => [folded(text), value]),
  );

export function booleanParser(column: Column): Parse<string> {
  const values = new Map(readings(column));
  const unknown = new ParseFailure(
    `only ${[...values.keys()].join(', ')} are`,
    'list it under trueIf, falseIf or nullIf',
  );
  return (text) => values.get(folded(text)) ?? (column.lenient ? 'false' : unknown);
}

export function booleanWriter(column: Column): (value: string) => string {
  const texts = textsOf(column);
  return (value) => texts[value === 'true' ? 'true' : 'false'][0] ?? value;
}

export function booleanReadingKernel(column: Column): Kernel {
  const pairs = readings(column);
  return { name: 'readBooleans', plan: [pairs.flat(), pairs.length], room: ROOM };
}

export const booleanWritingKernel = (column: Column): Kernel => ({
  name: 'writeBooleans',
  plan: [['false', 'true'].map(booleanWriter(column))],
  room: ROOM,
});
