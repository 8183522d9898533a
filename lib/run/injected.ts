import { unescape as percentDecode } from 'node:querystring';
import type { StoredObject } from '../storage/storage';

/** S3 lower-cases the keys of user metadata, and sends values beyond ASCII as the encoded words of RFC 2047. */
export function injectedTexts(names: readonly string[], { metadata }: StoredObject): Record<string, string> {
  const given = new Map(Object.entries(metadata));
  return Object.fromEntries(
    names.flatMap((name) => {
      const text = given.get(name.toLowerCase());
      return text === undefined ? [] : [[name, decodeWords(text)]];
    }),
  );
}

function decodeWords(text: string): string {
  return text.replace(/=\?utf-8\?([bq])\?([^?]*)\?=(?:\s+(?==\?utf-8\?))?/gi, (_, form: string, word: string) =>
    form.toLowerCase() === 'b'
      ? Buffer.from(word, 'base64').toString()
      : percentDecode(word.replaceAll('_', ' ').replaceAll('%', '%25').replaceAll('=', '%')),
  );
}
