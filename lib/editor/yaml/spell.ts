// How a new value is written.
import { Scalar, stringify } from 'yaml';
import type { Json } from '../../job/yaml/tree';

/** `flow` is between brackets or braces. */
export type Context = 'block' | 'flow' | 'json';

const LONGEST_INLINE = 60;

const isNested = (value: Json): value is Exclude<Json, string | number | boolean | null> =>
  typeof value === 'object' && value !== null;

/** On one line. Text keeps the quotes of `style`, and gets some wherever YAML would misread it. */
export function inline(value: Json, context: Context, style?: Scalar.Type): string {
  if (isNested(value)) {
    const inner = context === 'json' ? context : 'flow';
    if (Array.isArray(value)) return `[${value.map((item) => inline(item, inner)).join(', ')}]`;
    const entries = Object.entries(value).map(([key, entry]) => `${inline(key, inner)}: ${inline(entry, inner)}`);
    return entries.length === 0 ? '{}' : `{ ${entries.join(', ')} }`;
  }
  if (context === 'json' || typeof value !== 'string' || /\p{Cc}|^<<$/u.test(value)) return JSON.stringify(value);
  const scalar = Object.assign(new Scalar(value), { type: style?.startsWith('QUOTE') ? style : undefined });
  const listed = stringify([scalar], { collectionStyle: context, flowCollectionPadding: false, lineWidth: 0 });
  return context === 'flow' ? listed.slice(1, -2) : listed.slice(2, -1);
}

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

/** The lines of a map's value in block style, or none if it reads better beside its key. */
export function blockLines(value: Json): string[] {
  if (!isNested(value)) return [];
  if (!Array.isArray(value)) return Object.entries(value).flatMap(([key, entry]) => entryLines(key, entry));
  return value.some(isNested) || inline(value, 'flow').length > LONGEST_INLINE ? value.flatMap(itemLines) : [];
}

export function entryLines(key: string, value: Json): string[] {
  const below = blockLines(value);
  const name = inline(key, 'block');
  return below.length > 0 ? [`${name}:`, ...indented(below)] : [`${name}: ${inline(value, 'block')}`];
}

export function itemLines(value: Json): string[] {
  const isDeep = isNested(value) && Object.values(value).some(isNested);
  const [first = inline(value, 'block'), ...rest] = isDeep ? blockLines(value) : [];
  return [`- ${first}`, ...indented(rest)];
}
