import type { Job } from '../../job/schema/job';
import { workOf } from '../sizing';
import type { Surveyed } from '../survey/inspect-task';
import type { Boundary, ShardReport, ShardTask } from './shard';

/** A stretch of the input, which ends where the next begins. */
export interface Shard {
  from: Boundary;
  /** Roughly, in bytes of text. */
  work: number;
  /** Its latest pass, unless its edges have moved since. */
  pass?: { readonly task: ShardTask; readonly report: ShardReport };
}

/** Large files in spans, and small ones in lots. */
export function divide(job: Job, files: readonly Surveyed[], shardBytes: number): Shard[] {
  const shards: Shard[] = [];
  for (const [index, { file, edges }] of files.entries()) {
    const work = workOf(job, file, shardBytes) / (edges.length + 1);
    const open = shards.at(-1);
    if (open && open.work + work <= shardBytes) open.work += work;
    else shards.push({ from: { file: index }, work });
    for (const offset of edges) shards.push({ from: { file: index, within: { offset } }, work });
  }
  return shards.length > 0 ? shards : [{ from: { file: 0 }, work: 0 }];
}
