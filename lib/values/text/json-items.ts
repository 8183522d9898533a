// Reaches into compact, valid JSON without parsing its numbers.

import { quote } from '../../columns/errors';
import { BadValue } from '../../columns/row-errors';

/** The texts directly inside an array. Those of an object are its keys and values in turn. */
export function jsonItems(json: string): string[] {
  const items: string[] = [];
  for (let at = 1, from = 1, level = 0, inString = false; at < json.length && json.length > 2; at++) {
    const character = json[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === '\\' ? 1 : 0;
    else if (character === '[' || character === '{') level++;
    else if (level > 0) level -= character === ']' || character === '}' ? 1 : 0;
    else if (character === ',' || character === ':' || at === json.length - 1) {
      items.push(json.slice(from, at));
      from = at + 1;
    }
  }
  return items;
}

/** A string's own text, null for `null`, and any other value's JSON. */
export function jsonText(json: string): string | null {
  if (!json.startsWith('"')) return json === 'null' ? null : json;
  const text: string = JSON.parse(json);
  if (!/\p{Surrogate}/u.test(text)) return text;
  throw new BadValue('invalid-json', `${quote(json)} holds half of a surrogate pair, which is no character`);
}

/** Keys, and positions that count from 0, or from -1 at the end. */
export type JsonPath = readonly (string | number)[];

const PATH_STEP = /\.(?:"((?:[^"\\]|\\.)*)"|([^.["*]+))|\[(\d+|#?-\d+)\]/gy;

/** Such as `$.a[0]."b c"`. None if the text is no such path. */
export function parseJsonPath(text: string): JsonPath | undefined {
  const steps = [...text.slice(1).matchAll(PATH_STEP)];
  if (text !== `$${steps.map(([step]) => step).join('')}`) return undefined;
  return steps.map(
    ([, quoted, key, position = '']) => quoted?.replace(/\\(.)/g, '$1') ?? key ?? Number(position.replace('#', '')),
  );
}

/** Of equal keys, the first counts. */
export function jsonAt(json: string, path: JsonPath): string | undefined {
  let found: string | undefined = json;
  for (const step of path) {
    if (!found?.startsWith(typeof step === 'number' ? '[' : '{')) return undefined;
    const items: string[] = jsonItems(found);
    found =
      typeof step === 'number'
        ? items.at(step)
        : items.find((_, index) => index % 2 === 1 && JSON.parse(items[index - 1] as string) === step);
  }
  return found;
}
