// Merges sorted runs of records with a tournament. Node n keeps the loser of the match between nodes 2n and 2n + 1,
// the runs are the leaves, and node 0 keeps the winner.
import { setResult, setWord, wordAt } from '../cell';
import { compareKeys, keyPrefix, recordSize } from './records';

// A cursor is the buffered part of a run: its next record (0 once the run has ended), its end, and that record's prefix.
const CURSOR: u32 = 16;
const END: usize = 4;
const PREFIX: usize = 8;

/** Above every key's prefix. */
const ENDED: u64 = u64.MAX_VALUE - 1;

function readPrefix(cursor: usize): u64 {
  const record: usize = load<u32>(cursor);
  const prefix = record ? keyPrefix(record, 0) : ENDED;
  store<u64>(cursor, prefix, PREFIX);
  return prefix;
}

function prefixOf(cursors: usize, run: u32): u64 {
  return load<u64>(cursors + run * CURSOR, PREFIX);
}

/** 1 or 0. Of equal keys the earlier run's comes first, which keeps the merge stable. */
function beats(cursors: usize, run: u32, prefix: u64, other: u32, otherPrefix: u64): u32 {
  const winsTies = <u32>(run < other);
  if ((prefix & 1) === 0 || prefix !== otherPrefix) return <u32>(prefix < otherPrefix + winsTies);
  return <u32>(compareKeys(load<u32>(cursors + run * CURSOR), load<u32>(cursors + other * CURSOR)) < <i32>winsTies);
}

function playAll(cursors: usize, runs: u32, tree: usize, node: u32): u32 {
  if (node >= runs) return node - runs;
  const left = playAll(cursors, runs, tree, node * 2);
  const right = playAll(cursors, runs, tree, node * 2 + 1);
  const leftWins = beats(cursors, left, prefixOf(cursors, left), right, prefixOf(cursors, right));
  setWord(tree, node, leftWins ? right : left);
  return leftWins ? left : right;
}

/** Each run has its first record buffered. */
export function startMerge(cursors: usize, runs: u32, tree: usize): void {
  for (let run: u32 = 0; run < runs; run++) readPrefix(cursors + run * CURSOR);
  setWord(tree, 0, playAll(cursors, runs, tree, 1));
}

/**
 * Lists the next records, up to `capacity`, and returns their count, which is 0 at the end.
 * Result 0 is the run to refill before the next call, or `runs` for none.
 */
export function mergeRecords(cursors: usize, runs: u32, tree: usize, records: usize, capacity: i32): i32 {
  let winner = wordAt(tree, 0);
  let count = 0;
  setResult(0, runs);
  while (count < capacity) {
    let prefix = inline.always(readPrefix(cursors + winner * CURSOR));
    for (let node = (winner + runs) >> 1; node > 0; node >>= 1) {
      // The outcome cannot be predicted, so the two are swapped without a branch.
      const rival = wordAt(tree, node);
      const rivalPrefix = prefixOf(cursors, rival);
      const overtakes = -(<u64>inline.always(beats(cursors, rival, rivalPrefix, winner, prefix)));
      const swap = (rival ^ winner) & <u32>overtakes;
      prefix ^= (prefix ^ rivalPrefix) & overtakes;
      setWord(tree, node, rival ^ swap);
      winner ^= swap;
    }
    const cursor = cursors + winner * CURSOR;
    const record = load<u32>(cursor);
    if (!record) break;
    setWord(records, count++, record);
    const next = record + recordSize(record);
    store<u32>(cursor, next);
    if (next + 4 > load<u32>(cursor, END) || next + recordSize(next) > load<u32>(cursor, END)) {
      setResult(0, winner);
      break;
    }
  }
  setWord(tree, 0, winner);
  return count;
}
