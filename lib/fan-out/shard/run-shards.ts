import { isDeepStrictEqual } from 'node:util';
import type { Plan } from '../../plan/plan';
import type { BoundStep } from '../../plan/steps';
import type { Distribution } from '../../steps/distribution';
import { type Rounds, round } from '../rounds/rounds';
import type { Sizes } from '../sizing';
import type { PlannedTask } from '../survey/worker-plan';
import { regroup } from './divide';
import type { Boundary, Shard, ShardReport, ShardTask } from './shard';
import { misaligned, type Verified, verify } from './verify';

type Kind = Distribution['kind'];
type Start = Pick<ShardTask, 'from' | 'positions' | 'counting'>;

/** Runs the shards until each is verified to have started at the right place. Gives them up to the first that failed. */
export async function* runShards(plan: Plan, planned: PlannedTask, divided: Shard[], sizes: Sizes): Rounds<Verified[]> {
  let shards = divided;
  const endOf = (index: number): Boundary => shards[index + 1]?.from ?? { file: plan.files.length };
  const hasKind = (steps: readonly BoundStep[], kind: Kind) => steps.some((step) => step.distribution.kind === kind);
  /** An input's own steps see one file, so they matter only at a boundary within it. */
  const has = (kind: Kind, ...boundaries: Boundary[]) =>
    hasKind(plan.phases.flat(), kind) ||
    boundaries.some(({ file, within }) => within && hasKind(plan.files[file]?.plan?.steps ?? [], kind));
  /** A step of these kinds depends on earlier rows, so with one, the first pass only counts. */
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
    const tasks = due.map(({ task }) => task);
    const reports = yield* round('shard', tasks);
    for (const [index, { shard, task }] of due.entries()) shard.pass = { task, report: reports[index] as ShardReport };

    starts = new Map();
    for (const [shard, within] of misaligned(shards)) {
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
