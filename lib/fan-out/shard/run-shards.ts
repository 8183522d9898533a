import { isDeepStrictEqual } from 'node:util';
import type { Plan } from '../../plan/plan';
import type { Distribution } from '../../steps/distribution';
import { type Rounds, round } from '../rounds/rounds';
import type { Sizes } from '../sizing';
import type { PlannedTask } from '../survey/worker-plan';
import type { Shard } from './divide';
import { regroup } from './regroup';
import type { Boundary, ShardReport, ShardTask } from './shard';
import { misplaced, type Verified, verify } from './verify';

type Kind = Distribution['kind'];
type Start = Pick<ShardTask, 'from' | 'positions' | 'counting'>;

/** Runs the shards until each is known to have started right. Gives them up to the first that failed. */
export async function* runShards(plan: Plan, planned: PlannedTask, divided: Shard[], sizes: Sizes): Rounds<Verified[]> {
  let shards = divided;
  const endOf = (index: number): Boundary => shards[index + 1]?.from ?? { file: plan.files.length };
  /** An input's own steps see one file, so they matter only at a boundary within it. */
  const has = (kind: Kind, ...boundaries: Boundary[]) =>
    [plan.phases.flat(), ...boundaries.map(({ file, within }) => (within && plan.files[file]?.plan?.steps) ?? [])].some(
      (steps) => steps.some(({ distribution }) => distribution.kind === kind),
    );
  /** For a shard that does not know what came before it, a step of these kinds makes the pass a counting one. */
  const firstPass = (kinds: readonly Kind[], index: number, from: Boundary): Start => ({
    from,
    positions: {},
    counting: kinds.some((kind) => has(kind, from, endOf(index))),
  });
  const isStale = ({ task, from, positions, shift }: Verified) =>
    task.counting || (has('numbered', from) && (shift.lines !== 0 || !isDeepStrictEqual(task.positions, positions)));

  let starts = new Map(shards.map((shard, index) => [shard, firstPass(['numbered', 'adjacent'], index, shard.from)]));
  for (;;) {
    const due = shards.flatMap((shard, index) => {
      const start = starts.get(shard);
      const ends = { to: endOf(index), isLast: index === shards.length - 1 };
      return start ? [{ shard, task: { ...planned, ...start, ...ends, shardBytes: sizes.shardBytes } }] : [];
    });
    const reports = yield* round(
      'shard',
      due.map(({ task }) => task),
    );
    for (const [index, { shard, task }] of due.entries()) shard.pass = { task, report: reports[index] as ShardReport };

    starts = new Map();
    for (const [shard, within] of misplaced(shards)) {
      starts.set(shard, { ...(shard.pass?.task as ShardTask), from: { file: shard.from.file, within } });
    }
    if (starts.size > 0) continue;

    const verified = verify(shards);
    shards = regroup(shards, verified, sizes.functionBytes);
    for (const [index, shard] of shards.entries())
      if (!shard.pass) starts.set(shard, firstPass(['numbered'], index, shard.from));
    if (starts.size > 0) continue;

    for (const { shard, from, positions } of verified.filter(isStale))
      starts.set(shard, { from, positions, counting: false });
    if (starts.size === 0) return verified;
  }
}
