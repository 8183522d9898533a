import { Refusal } from '../../columns/errors';
import { gibibytes } from '../sizing';
import type { Shard } from './divide';
import { type GroupKey, shifted } from './shard';
import type { Verified } from './verify';

/**
 * Moves each boundary at which the keys do not ascend on to the start of the next group, so that one shard has the whole
 * group or meets the key that goes backwards. Gives the shards that remain; those that changed have lost their pass.
 */
export function regroup(shards: readonly Shard[], verified: readonly Verified[], functionBytes: number): Shard[] {
  const absorbed = new Set<Shard>();
  let open: { readonly shard: Shard; readonly last: GroupKey } | undefined;
  let rowless: Shard[] = [];
  for (const { shard, report, shift } of verified) {
    if (!report.groups) {
      rowless.push(shard);
      continue;
    }
    const { first, second, last } = report.groups;
    let holder = shard;
    if (open && open.last.scope === first.scope && open.last.key >= first.key) {
      for (const next of second ? rowless : [...rowless, shard]) {
        absorbed.add(next);
        open.shard.work += next.work;
      }
      if (open.shard.work > functionBytes) throw tooLarge(functionBytes);
      open.shard.pass = shard.pass = undefined;
      if (second)
        shard.from = { file: second.file, within: { offset: second.offset, line: shifted(second, shift).line } };
      else holder = open.shard;
    }
    [open, rowless] = [{ shard: holder, last }, []];
  }
  return shards.filter((shard) => !absorbed.has(shard));
}

const tooLarge = (functionBytes: number) =>
  new Refusal(
    'unsplittable',
    `one group of sorted rows spans more than ${gibibytes(functionBytes)} of the input, which is the most that one function can read; add a column to by`,
  );
