// LIKE and ILIKE. They match piece by piece between the `%` marks, so that no pattern can make them backtrack.

import { JobError, quote } from '../columns/errors';
import { BadValue } from '../columns/row-errors';
import { codePoints } from '../values/text/text';
import { rowWise } from './row-wise';
import { type Term, textTerm, typed } from './term';
import { changeCase, replaced, search } from './text';
import { requireConstant, requireType } from './types';

/** Plain texts, with a `_` between each two. */
type Piece = readonly string[];

/** With `ignoresCase`, the text to match has been through `folded`. */
function piecesIn(pattern: string, escapeMark: string | undefined, ignoresCase: boolean): Piece[] {
  let texts = [''];
  const pieces = [texts];
  const characters = [...pattern];
  for (let index = 0; index < characters.length; index++) {
    const isEscaped = characters[index] === escapeMark && ++index > 0;
    const character = characters[index];
    if (character === undefined) throw new BadValue('bad-value', `the pattern ${quote(pattern)} ends in its escape`);
    if (character === '%' && !isEscaped) {
      texts = [''];
      pieces.push(texts);
    } else if (character === '_' && !isEscaped) texts.push('');
    else texts[texts.length - 1] += ignoresCase ? character.toLowerCase().replace('ς', 'σ') : character;
  }
  return pieces;
}

/** In lower case. A sigma's small form depends on what follows it, so it is given just one, if that may matter. */
function folded(text: Term, { constant }: Term): Term {
  const lower = changeCase(text, 'lower');
  return typeof constant === 'string' && !/σ/iu.test(constant) ? lower : replaced(lower, textTerm('ς'), textTerm('σ'));
}

const afterCharacter = (text: string, at: number): number => at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

/** Where the piece ends if it starts at `start`, and otherwise -1. */
function endOf(piece: Piece, text: string, start: number): number {
  let at = start;
  for (const [index, plain] of piece.entries()) {
    if (index > 0) at = afterCharacter(text, at);
    if (at > text.length || !text.startsWith(plain, at)) return -1;
    at += plain.length;
  }
  return at;
}

function isMatch(pieces: readonly Piece[], text: string): boolean {
  let at = 0;
  return pieces.every((piece, index) => {
    for (let start = at; start <= text.length; start = afterCharacter(text, start)) {
      at = endOf(piece, text, start);
      if (index === pieces.length - 1 ? at === text.length : at >= 0) return true;
      if (index === 0) break;
    }
    return false;
  });
}

export function like(given: readonly Term[], what: 'LIKE' | 'ILIKE'): Term {
  const [written, pattern, escapeMark] = given.map((term) => requireType(term, 'string', what)) as [Term, Term, Term?];
  const mark = escapeMark && requireConstant(escapeMark, 'ESCAPE');
  if (mark && codePoints(mark) > 1) throw JobError.at([], 'invalid-expression', 'ESCAPE takes one character');
  const text = what === 'ILIKE' ? folded(written, pattern) : written;
  const read = (wanted: string) => piecesIn(wanted, mark, what === 'ILIKE');

  const [, before, inside = '', after] =
    (typeof pattern.constant === 'string' && !mark && /^(%?)([^%_]*)(%?)$/.exec(pattern.constant)) || [];
  if (before || after) {
    return search(before ? (after ? 'anywhere' : 'end') : 'start', text, textTerm(read(inside).flat().join('')));
  }
  let latest: { pattern: string; pieces: Piece[] } | undefined;
  return rowWise(typed('boolean'), [text, pattern], {
    compute([value = '', wanted = '']) {
      if (latest?.pattern !== wanted) latest = { pattern: wanted, pieces: read(wanted) };
      return String(isMatch(latest.pieces, value));
    },
  });
}
