import { JobError, quote } from '../../columns/errors';

export interface MaskCharacter {
  readonly text: string;
  /** It stood in quotes, so it means only itself. */
  readonly quoted: boolean;
}

export const badMask = (mask: string, problem: string): JobError =>
  JobError.at(['format'], 'invalid-mask', `the mask ${quote(mask)} ${problem}`);

/** Number and date masks quote alike: `'…'` is text, and `''` is an apostrophe. */
export function maskCharacters(mask: string): MaskCharacter[] {
  const characters: MaskCharacter[] = [];
  let quoted = false;
  for (const [text] of mask.matchAll(/''|./gsu)) {
    if (text === "'") quoted = !quoted;
    else characters.push(text === "''" ? { text: "'", quoted: true } : { text, quoted });
  }
  if (quoted) throw badMask(mask, "opens a quote that it does not close; write '' for an apostrophe");
  return characters;
}

/** Replaces each run of one letter that stands outside quotes. */
export const replaceRuns = (mask: string, replace: (run: string) => string): string =>
  mask.replace(/'[^']*'|([A-Za-z])\1*/g, (run) => (run.startsWith("'") ? run : replace(run)));
