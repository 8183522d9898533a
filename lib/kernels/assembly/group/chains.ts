// Chains link the rows of a table that have one key. -1 ends a chain.
import { setResult, setWord, wordAt } from '../cell';

/**
 * `links` comes with each row's key number, and leaves with the next row of that key. `heads` gets each key's first
 * row or, if `backwards`, its last. The key `nullKey` gets no rows. Returns how many rows repeat a key.
 */
export function chainRows(links: usize, rows: i32, heads: usize, keys: i32, nullKey: i32, backwards: bool): i32 {
  memory.fill(heads, 0xff, <usize>keys * 4);
  let repeats = 0;
  for (let done = 0; done < rows; done++) {
    const row = backwards ? done : rows - 1 - done;
    const key = <i32>wordAt(links, row);
    const next = <i32>wordAt(heads, key);
    setWord(links, row, next);
    if (key !== nullKey) setWord(heads, key, row);
    repeats += <i32>(next >= 0);
  }
  return repeats;
}

/**
 * Pairs each row, from `row` on, with every table row in the chain that starts at its word in `starts`, or once with -1.
 * Returns the count of pairs, at most `room`. Result 0 is the row to go on from, whose start it moves along.
 */
export function followChains(
  starts: usize,
  row: i32,
  rows: i32,
  links: usize,
  room: i32,
  owners: usize,
  matches: usize,
): i32 {
  let count = 0;
  for (; row < rows && count < room; count++) {
    const match = <i32>wordAt(starts, row);
    setWord(owners, count, row);
    setWord(matches, count, match);
    const next = match < 0 ? -1 : <i32>wordAt(links, match);
    if (next < 0) row++;
    else setWord(starts, row, next);
  }
  setResult(0, row);
  return count;
}
