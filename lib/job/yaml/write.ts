// Writes values as fragments of a job file.
import { Scalar, stringify } from 'yaml';
import type { Json } from './tree';

/** `flow` is between brackets or braces. */
export type Context = 'block' | 'flow' | 'json';

const MAX_INLINE_LENGTH = 60;

/** Characters that end a line or cannot be seen. The `yaml` library would write many of them unescaped. */
const INVISIBLE = /(?! )[\p{Cc}\p{Cf}\p{Z}\p{Cs}\ufffe\uffff]/gu;

/** Valid without quotes, but misleading: bare symbols such as `;` or the merge key `<<`, and curly quotes. */
const NEEDS_QUOTES = /^[^\p{L}\p{N}"]*$|^[“”„‘’]/u;

const escapeInvisible = (text: string): string =>
  text.replace(INVISIBLE, (character) => {
    const code = (character.codePointAt(0) as number).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, '0')}` : `\\u${code.padStart(4, '0')}`;
  });

export const comment = (text: string): string => `# ${escapeInvisible(text)}`;

export const indented = (lines: readonly string[], spaces = 2) => lines.map((line) => ' '.repeat(spaces) + line);

const isCollection = (value: Json) => typeof value === 'object' && value !== null;

/** A value on one line. Text keeps the quotes of `style`, and is quoted wherever YAML would misread it. */
export function inline(value: Json, context: Context, style?: Scalar.Type): string {
  if (isCollection(value)) {
    const inner = context === 'json' ? context : 'flow';
    if (Array.isArray(value)) return `[${value.map((item) => inline(item, inner)).join(', ')}]`;
    const entries = Object.entries(value).map(([key, entry]) => `${inline(key, inner)}: ${inline(entry, inner)}`);
    return entries.length === 0 ? '{}' : `{ ${entries.join(', ')} }`;
  }
  if (context === 'json' || typeof value !== 'string') return JSON.stringify(value);
  if (value.match(INVISIBLE)) return escapeInvisible(JSON.stringify(value));
  const scalar = new Scalar(value);
  if (style?.startsWith('QUOTE')) scalar.type = style;
  else if (NEEDS_QUOTES.test(value)) scalar.type = 'QUOTE_DOUBLE';
  // The library quotes by context, so the text is written as a list's only item and cut out.
  const list = stringify([scalar], { collectionStyle: context, flowCollectionPadding: false, lineWidth: 0 });
  return context === 'flow' ? list.slice(1, -2) : list.slice(2, -1);
}

/** The lines of a map's value in block style, or none if it reads better beside its key. */
export function blockLines(value: Json): string[] {
  if (!isCollection(value)) return [];
  if (!Array.isArray(value)) return Object.entries(value).flatMap(([key, entry]) => entryLines(key, entry));
  return value.some(isCollection) || inline(value, 'flow').length > MAX_INLINE_LENGTH ? value.flatMap(itemLines) : [];
}

export function entryLines(key: string, value: Json): string[] {
  const below = blockLines(value);
  const name = inline(key, 'block');
  return below.length > 0 ? [`${name}:`, ...indented(below)] : [`${name}: ${inline(value, 'block')}`];
}

export function itemLines(value: Json): string[] {
  const isDeep = isCollection(value) && Object.values(value).some(isCollection);
  const [first = inline(value, 'block'), ...rest] = isDeep ? blockLines(value) : [];
  return [`- ${first}`, ...indented(rest)];
}
