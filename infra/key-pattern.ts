// The paths that a job may read or write, as far as they are known before any run.
import { VARIES } from '../lib/job/outline';
import { parseGlob } from '../lib/job/paths/glob';
import { parseName } from '../lib/job/paths/name-template';

/** A string matches one character. A RegExp is a wildcard, for any number of the characters that it accepts. */
type Piece = string | RegExp;
export type KeyPattern = readonly Piece[];

const ANY = /./s;
const WITHIN_FOLDER = /[^/]/;
const VARIABLES = { run: /[\dA-Za-z-]/, part: /\d/, source: WITHIN_FOLDER };

/** A `*` is not a wildcard here. */
export const literalPattern = (text: string): KeyPattern => [...text].map((char) => (char === VARIES ? ANY : char));

export const folderPattern = (folder: string): KeyPattern => [...literalPattern(folder), ANY];

export function globPattern(root: string, glob: string): KeyPattern {
  const { path, prefix } = parseGlob(root, glob);
  const tokens = path.slice(prefix.length).split(/(\*\*+\/?|\*)/);
  const wildcard = (stars: string) => (stars === '*' ? WITHIN_FOLDER : ANY);
  const rest = tokens.flatMap((token, index) => (index % 2 === 0 ? literalPattern(token) : wildcard(token)));
  return [...literalPattern(prefix), ...rest];
}

/** The files that a name such as `{run}/part-{part}.csv` gives in `folder`. */
export const namePattern = (folder: string, name: string, job: string): KeyPattern => [
  ...literalPattern(folder),
  ...parseName(name).flatMap((piece) => {
    if (typeof piece === 'string') return literalPattern(piece);
    return piece.variable === 'job' ? literalPattern(job) : VARIABLES[piece.variable];
  }),
];

/** Whether any path matches both patterns. It searches the pairs of positions that one path can reach. */
export function overlap(a: KeyPattern, b: KeyPattern): boolean {
  const width = b.length + 1;
  const reached = new Set([0]);
  for (const state of reached) {
    const [i, j] = [Math.floor(state / width), state % width];
    const [x, y] = [a[i], b[j]];
    if (x === undefined && y === undefined) return true;
    const repeats = (piece?: Piece, char?: Piece) =>
      piece instanceof RegExp && typeof char === 'string' && piece.test(char);
    if (x instanceof RegExp || repeats(y, x)) reached.add(state + width);
    if (y instanceof RegExp || repeats(x, y)) reached.add(state + 1);
    if (typeof x === 'string' && x === y) reached.add(state + width + 1);
  }
  return false;
}

/** The bucket of an `s3://` pattern, and what every key starts and ends with. */
export function boundsOf(pattern: KeyPattern) {
  const varies = (piece: Piece) => piece instanceof RegExp;
  const exact = !pattern.some(varies);
  const head = pattern.slice(0, exact ? undefined : pattern.findIndex(varies)).join('');
  const [, bucket, prefix = ''] = /^s3:\/\/([^/]+)\/(.*)$/s.exec(head) ?? [];
  return { bucket, prefix, suffix: pattern.slice(pattern.findLastIndex(varies) + 1).join(''), exact };
}
