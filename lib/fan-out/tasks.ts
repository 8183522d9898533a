import pMap from 'p-map';
import { type Move, REQUESTS_AT_ONCE } from '../storage/storage';
import { assembleTask, encodeTask } from './assemble/assemble-task';
import { joinTask } from './assemble/join-task';
import { rejectsTask } from './assemble/rejects-task';
import { cutTask } from './cut/cut-task';
import type { TaskContext } from './rounds/context';
import { shardTask } from './shard/shard-task';
import { inspectTask } from './survey/inspect-task';
import { namesTask } from './survey/names-task';

/** All that a worker can be asked to do. Tasks and results are plain JSON. */
export const TASKS = {
  names: namesTask,
  inspect: inspectTask,
  shard: shardTask,
  cut: cutTask,
  rejects: rejectsTask,
  assemble: assembleTask,
  encode: encodeTask,
  join: joinTask,
  move: moveTask,
};

export type TaskKind = keyof typeof TASKS;
export type TaskOf<Kind extends TaskKind> = Parameters<(typeof TASKS)[Kind]>[0];
export type ResultOf<Kind extends TaskKind> = Awaited<ReturnType<(typeof TASKS)[Kind]>>;

/** Publishes some of a decided run's parts. It skips those that an earlier try published. */
async function moveTask(moves: readonly Move[], { storage }: TaskContext): Promise<number> {
  await pMap(moves, (move) => storage.move({ ...move, resumed: true }), { concurrency: REQUESTS_AT_ONCE });
  return moves.length;
}
