import { assembleTask, packTask } from './assemble-task';
import { cutTask } from './cut-task';
import { inspectTask } from './inspect-task';
import { joinTask } from './join-task';
import { moveTask } from './move-task';
import { namesTask } from './names-task';
import { rejectsTask } from './rejects-task';
import { shardTask } from './shard-task';

/** All that a worker can be asked to do. Tasks and results are plain JSON. */
export const TASKS = {
  names: namesTask,
  inspect: inspectTask,
  shard: shardTask,
  cut: cutTask,
  rejects: rejectsTask,
  assemble: assembleTask,
  pack: packTask,
  join: joinTask,
  move: moveTask,
};

export type TaskKind = keyof typeof TASKS;
export type TaskOf<Kind extends TaskKind> = Parameters<(typeof TASKS)[Kind]>[0];
export type ResultOf<Kind extends TaskKind> = Awaited<ReturnType<(typeof TASKS)[Kind]>>;
