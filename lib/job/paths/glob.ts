// Only `*` and `**` are special: brackets, braces and question marks are common in real file names.
import { asFolder, resolvePath } from './paths';

export interface Glob {
  /** The pattern as a whole path. */
  readonly path: string;
  /** It has no wildcard, so it names one file. */
  readonly literal: boolean;
  /** The text before the first wildcard, which every match starts with. */
  readonly prefix: string;
  /** The text after the last wildcard, which every match ends with. */
  readonly suffix: string;
  /** The most slashes that a match has past `prefix`. */
  readonly depth: number;
  matches(path: string): boolean;
}

const WILDCARD = /((?<=^|\/)\*\*\/|\*\*+|\*)/;

/** `*` stays within a folder, and `**` crosses any number of them. A star in `root` is text. */
export function parseGlob(root: string, pattern: string): Glob {
  const firstStar = pattern.indexOf('*');
  if (firstStar < 0) {
    const path = resolvePath(root, pattern);
    return { path, literal: true, prefix: path, suffix: '', depth: 0, matches: (other) => other === path };
  }
  const folderEnd = pattern.lastIndexOf('/', firstStar) + 1;
  const folder = asFolder(resolvePath(root, pattern.slice(0, folderEnd)));
  const rest = pattern.slice(folderEnd);
  const tokens = rest.split(WILDCARD);
  const prefix = folder + tokens[0];
  const suffix = tokens.at(-1) ?? '';
  return {
    path: folder + rest,
    literal: false,
    prefix,
    suffix,
    depth: rest.includes('**') ? Number.POSITIVE_INFINITY : rest.split('/').length - 1,
    matches: (path) =>
      path.startsWith(prefix) && path.endsWith(suffix) && matchTokens(tokens, path.slice(folder.length)),
  };
}

/** Tokens are text and wildcards by turns. Tracking every reachable position keeps the time linear, unlike a RegExp. */
function matchTokens(tokens: readonly string[], text: string): boolean {
  let reached = new Uint8Array(text.length + 1);
  reached[0] = 1;
  for (const [index, token] of tokens.entries()) {
    const next = new Uint8Array(text.length + 1);
    let open = false;
    for (let at = 0; at <= text.length; at++) {
      if (index % 2 === 0) {
        if (reached[at] && text.startsWith(token, at)) next[at + token.length] = 1;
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
