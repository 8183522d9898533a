// Merges sorted runs of records with a tournament. Node n keeps the loser of the match between nodes 2n and 2n + 1,
// the runs are the leaves, and node 0 keeps the winner.
import { setResult, setWord, wordAt } from './cell';
import { compareKeys, keyPrefix, recordSize } from './records';

// A cursor is the buffered part of a run: its next record (0 once the run has ended), its end, and that record's prefix.
const CURSOR: u32 = 16;
const END: usize = 4;
const PREFIX: usize = 8;

/** Above every key's prefix. */
const ENDED: u64 = u64.MAX_VALUE - 1;

function readPrefix(cursor: usize): void {
  const record: usize = load<u32>(cursor);
  store<u64>(cursor, record ? keyPrefix(record, 0) : ENDED, PREFIX);
}

/** 1 or 0. Of equal keys the earlier run's comes first, which keeps the merge stable. */
function beats(cursors: usize, run: u32, other: u32): u32 {
  const a = cursors + run * CURSOR;
  const b = cursors + other * CURSOR;
  const prefix = load<u64>(a, PREFIX);
  const tied = prefix === load<u64>(b, PREFIX);
  if (<bool>(prefix & 1) && tied) return <u32>(compareKeys(load<u32>(a), load<u32>(b)) < <i32>(run < other));
  return <u32>(prefix < load<u64>(b, PREFIX)) | (<u32>tied & <u32>(run < other));
}

function playAll(cursors: usize, runs: u32, tree: usize, node: u32): u32 {
  if (node >= runs) return node - runs;
  const left = playAll(cursors, runs, tree, node * 2);
  const right = playAll(cursors, runs, tree, node * 2 + 1);
  const leftWins = beats(cursors, left, right);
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
    inline.always(readPrefix(cursors + winner * CURSOR));
    for (let node = (winner + runs) >> 1; node > 0; node >>= 1) {
      // The outcome cannot be predicted, so the two are swapped without a branch.
      const rival = wordAt(tree, node);
      const swap = (rival ^ winner) & -inline.always(beats(cursors, rival, winner));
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
