// Users' text as it must be spelled in a job file.
import { quote } from '../../columns/errors';

type Option = string | number | boolean | readonly string[] | undefined;

/** What would end a line or pass unseen. */
const UNSEEN = /(?! )[\p{Cc}\p{Cf}\p{Z}\p{Cs}\ufffe\uffff]/gu;

const escaped = (text: string): string =>
  text.replace(UNSEEN, (one) => {
    const code = (one.codePointAt(0) as number).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, '0')}` : `\\u${code.padStart(4, '0')}`;
  });

/** Safe in a block and between braces alike, and never taken for a parameter. */
export function scalar(text: string): string {
  const isPlain = /^[\p{L}_/][\p{L}\p{N}_./ -]*(?<! )$/u.test(text) && !/^(null|true|false)$/i.test(text);
  return isPlain ? text : escaped(JSON.stringify(text)).replaceAll('${', () => '$${');
}

export function value(option: Exclude<Option, undefined>): string {
  if (typeof option !== 'object') return typeof option === 'string' ? scalar(option) : String(option);
  return option.length === 1 ? scalar(option[0] as string) : `[${option.map(scalar).join(', ')}]`;
}

/** A name alone, or a map with `name` and the other options. */
export function entry(name: string, options: object): string {
  const pairs = (Object.entries(options) as [string, Option][]).flatMap(([key, option]) =>
    option === undefined ? [] : `${key}: ${value(option)}`,
  );
  return pairs.length === 0 ? scalar(name) : `{ name: ${scalar(name)}, ${pairs.join(', ')} }`;
}

export const comment = (text: string): string => `# ${escaped(text)}`;

const EXCERPT_LENGTH = 40;

export function excerpt(text: string): string {
  const letters = [...text.slice(0, 2 * EXCERPT_LENGTH + 1)];
  return quote(letters.length > EXCERPT_LENGTH ? `${letters.slice(0, EXCERPT_LENGTH).join('')}…` : text);
}
