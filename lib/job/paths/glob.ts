// Only `*` and `**` are special: brackets, braces and question marks are common in real file names.
import { asFolder, resolvePath } from './paths';

export interface Glob {
  /** The pattern as a whole path. */
  readonly path: string;
  /** It has no wildcard, so it names one file. */
  readonly literal: boolean;
  /** The text before the first wildcard, which every match starts with. */
  readonly prefix: string;
  /** The end of `path` that matches in any case: in the file's name, from the first dot after a wildcard. */
  readonly ending: string;
  /** The most slashes that a match has past `prefix`. */
  readonly depth: number;
  matches(path: string): boolean;
  /** The folders and the file's name in a match, from the first that has a wildcard. */
  segmentsOf(path: string): Segment[];
}

export interface Segment {
  readonly name: string;
  /** The parts of the glob, between slashes, that it may have matched. There are several only between two `**`. */
  readonly patterns: readonly string[];
}

const WILDCARD = /((?<=^|\/)\*\*\/|\*\*+|\*)/;

/** `*` stays within a folder, and `**` crosses any number of them. A star in `root` is text. */
export function parseGlob(root: string, pattern: string, { exactCase = false } = {}): Glob {
  const firstStar = pattern.indexOf('*');
  if (firstStar < 0) {
    const path = resolvePath(root, pattern);
    const matches = (other: string) => other === path;
    return { path, literal: true, prefix: path, ending: '', depth: 0, matches, segmentsOf: () => [] };
  }
  const folderEnd = pattern.lastIndexOf('/', firstStar) + 1;
  const folder = asFolder(resolvePath(root, pattern.slice(0, folderEnd)));
  const rest = pattern.slice(folderEnd);
  const prefix = folder + rest.slice(0, rest.indexOf('*'));
  // A dot that starts the name does not start its ending.
  const dot = rest.indexOf('.', Math.max(rest.indexOf('*'), rest.lastIndexOf('/') + 2));
  const ending = exactCase || dot < 0 ? '' : rest.slice(dot);
  const tokens = rest.split(WILDCARD);
  const anyCaseFrom = rest.length - ending.length;
  const patterns = rest.split('/');
  return {
    path: folder + rest,
    literal: false,
    prefix,
    ending,
    depth: rest.includes('**') ? Number.POSITIVE_INFINITY : patterns.length - 1,
    matches: (path) => path.startsWith(prefix) && matchTokens(tokens, path.slice(folder.length), anyCaseFrom),
    segmentsOf: (path) => align(path.slice(folder.length).split('/'), patterns),
  };
}

/** Whether a wildcard can match a folder's name, and not just a file's. */
export const crossesFolders = (pattern: string): boolean => /\*\*|\*.*\//s.test(pattern);

export const matchesName = (pattern: string, name: string): boolean => matchTokens(pattern.split(WILDCARD), name);

/** Names pair off with patterns from the left up to the first `**`, and from the right back to the last. */
function align(names: readonly string[], patterns: readonly string[]): Segment[] {
  const isDeep = (pattern: string) => pattern.includes('**');
  const [first, last] = [patterns.findIndex(isDeep), patterns.findLastIndex(isDeep)];
  return names.map((name, index) => {
    const fromRight = index + patterns.length - names.length;
    const only = index < first ? index : fromRight > last ? fromRight : undefined;
    return { name, patterns: patterns.slice(only ?? first, (only ?? last) + 1) };
  });
}

const lowerAscii = (text: string): string => text.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());

/** Tokens are text and wildcards by turns. Tracking every reachable position keeps the time linear, unlike a RegExp. */
function matchTokens(tokens: readonly string[], text: string, anyCaseFrom = Number.POSITIVE_INFINITY): boolean {
  const lowered = lowerAscii(text);
  let offset = 0;
  let reached = new Uint8Array(text.length + 1);
  reached[0] = 1;
  for (const [index, token] of tokens.entries()) {
    const next = new Uint8Array(text.length + 1);
    const exact = token.slice(0, Math.max(0, anyCaseFrom - offset));
    const anyCase = lowerAscii(token.slice(exact.length));
    offset += token.length;
    let open = false;
    for (let at = 0; at <= text.length; at++) {
      if (index % 2 === 0) {
        const fits = reached[at] && text.startsWith(exact, at) && lowered.startsWith(anyCase, at + exact.length);
        if (fits) next[at + token.length] = 1;
        continue;
      }
      const afterSlash = text[at - 1] === '/';
      if (token === '*' && afterSlash) open = false;
      if (reached[at] || (open && (token !== '**/' || afterSlash))) next[at] = 1;
      if (reached[at]) open = true;
    }
    reached = next;
  }
  return reached[text.length] === 1;
}

/** Writes each digit as 0, but for that of `s3:`. */
export const withZeros = (text: string) => text.replace(/(?!(?<=^s)3:)\d/g, '0');
