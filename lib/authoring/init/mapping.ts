// Matches target columns to source columns by name, for `init --like` and the editor.
import { nearest, wordsOf } from '../../columns/names';

export interface Mapping {
  readonly target: string;
  /** Undefined if no source has a similar name. */
  readonly source?: string;
  /** Several sources match, or the names differ by more than case, accents and punctuation. */
  readonly isGuess?: boolean;
}

export const withoutAccents = (text: string): string => text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');

const plainWords = (name: string): string[] => wordsOf(withoutAccents(name));

const normalized = (name: string): string => plainWords(name).join('');

/** `qty` abbreviates `quantity`: the same first letter, and the rest in order. */
function abbreviates(short: string, long: string): boolean {
  const matched = long.split('').reduce((count, letter) => count + Number(letter === short[count]), 0);
  return short[0] === long[0] && matched === short.length;
}

function isNear(a: string, b: string): boolean {
  // `address1` is not a misspelling of `address2`.
  if (a.replace(/\D/g, '') !== b.replace(/\D/g, '')) return false;
  const [ours, theirs] = [plainWords(a), plainWords(b)];
  const isAlike = (word: string, other = '') =>
    word === other ||
    (Math.min(word.length, other.length) > 2 && (abbreviates(word, other) || abbreviates(other, word)));
  const sameWords = ours.toSorted().join() === theirs.toSorted().join();
  const wordByWord = ours.length === theirs.length && ours.every((word, index) => isAlike(word, theirs[index]));
  const [x, y] = [normalized(a), normalized(b)];
  return sameWords || wordByWord || (Math.min(x.length, y.length) > 4 && nearest(x, [y]) === y);
}

/** Comparing every pair of names is quadratic, so wider files get no fuzzy matches. */
const MAX_PAIRS = 40_000;

export function suggestMapping(sources: readonly string[], targets: readonly string[]): Mapping[] {
  const free = new Set(sources);
  const found = new Map<string, Mapping>();
  const unmatched = () => targets.filter((target) => !found.has(target));
  const pair = (target: string, source: string | undefined, isGuess: boolean) => {
    if (source !== undefined && free.delete(source)) found.set(target, { target, source, isGuess });
  };

  for (const target of targets) pair(target, target, false);
  const alike = new Map<string, string[]>();
  for (const source of free) alike.set(normalized(source), [...(alike.get(normalized(source)) ?? []), source]);
  for (const target of unmatched()) {
    const candidates = alike.get(normalized(target)) ?? [];
    const source = candidates.find((name) => free.has(name));
    pair(target, source, candidates.length > 1);
  }
  for (const target of unmatched().length * free.size > MAX_PAIRS ? [] : unmatched()) {
    const near = [...free].filter((source) => isNear(source, target));
    pair(target, nearest(target, near) ?? near[0], true);
  }
  return targets.map((target) => found.get(target) ?? { target });
}
