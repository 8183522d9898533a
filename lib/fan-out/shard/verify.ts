// Shards start on assumptions: where a record begins, on which line, and how many rows each step has seen.
// Here each is held against what the shards before it found. Each pass gets at least one more of them right.
import type { Position } from '../../formats/input-format';
import type { StreamPosition } from '../../steps/step';
import type { Shard } from './divide';
import { type Boundary, type Positions, type ShardReport, type ShardTask, type Shift, shifted } from './shard';

export interface Verified {
  readonly shard: Shard;
  readonly task: ShardTask;
  readonly report: ShardReport;
  /** What it should have been given. */
  readonly from: Boundary;
  readonly positions: Positions;
  readonly shift: Shift;
}

/**
 * The shards that did not begin where the one before ended, each with that place. The shard after such a one is taken
 * on trust for now, since a guess is mostly right; so they can all be run again at once.
 */
export function misplaced(shards: readonly Shard[]): Map<Shard, Position> {
  const found = new Map<Shard, Position>();
  let ended: Position | undefined;
  for (const shard of shards) {
    const report = shard.pass?.report;
    if (shard.from.within && ended && report?.began?.offset !== ended.offset) found.set(shard, ended);
    else if (report?.failure && found.size === 0) break;
    ended = found.has(shard) || report?.failure ? undefined : report?.ended;
  }
  return found;
}

/** For shards of which none is misplaced: those up to the first that failed, with their true starts. */
export function verify(shards: readonly Shard[]): Verified[] {
  const verified: Verified[] = [];
  let ended: Position | undefined;
  let positions: Positions = {};
  for (const shard of shards) {
    const { task, report } = shard.pass as NonNullable<Shard['pass']>;
    const { file, within } = shard.from;
    const shift = { file, lines: within && ended && report.began ? ended.line - report.began.line : 0 };
    verified.push({ shard, task, report, from: { file, within: within && ended }, positions, shift });
    if (report.failure) break;
    ended = report.ended && { ...report.ended, line: shifted({ ...report.ended, file: task.to.file }, shift).line };
    positions = positionsAfter(positions, task, report, shift);
  }
  return verified;
}

function positionsAfter(before: Positions, task: ShardTask, report: ShardReport, shift: Shift): Positions {
  const goesOn = (name: string) => name.startsWith('run/') || name.startsWith(`${task.to.file}/`);
  const after: Record<string, StreamPosition> = Object.fromEntries(
    Object.entries(before).filter(([name]) => goesOn(name)),
  );
  for (const [name, { rows, last }] of Object.entries(report.positions) as [keyof Positions, StreamPosition][]) {
    const seen = rows - (task.positions[name]?.rows ?? 0);
    if (seen > 0) after[name] = { rows: (before[name]?.rows ?? 0) + seen, last: shifted(last, shift) };
  }
  return after;
}
