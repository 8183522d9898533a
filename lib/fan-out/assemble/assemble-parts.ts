import { Refusal } from '../../columns/errors';
import type { WrittenPart } from '../../engine/request';
import type { Job } from '../../job/schema/job';
import type { PartTotals } from '../../plan/frame';
import { chunkBySize } from '../chunk-by-size';
import { type Rounds, round } from '../rounds/rounds';
import type { StagedRows } from '../shard/row-index';
import { gibibytes, type Sizes } from '../sizing';
import type { PlannedTask } from '../survey/worker-plan';
import type { AssembleTask, PackTask, Part, Segment } from './assemble-task';

const PARTS_PER_TASK = 2000;

/** Hands out the staged rows from first to last. */
class StagedStream {
  private shard = 0;
  private offset = 0;

  constructor(private readonly staged: readonly StagedRows[]) {}

  take(bytes: number): Segment[] {
    const segments: Segment[] = [];
    for (let left = bytes; left > 0; ) {
      const { rows: object, crc32 } = this.staged[this.shard] as StagedRows;
      const range = { start: this.offset, end: Math.min(object.bytes, this.offset + left) };
      segments.push({ object, range, crc32: range.end - range.start === object.bytes ? crc32 : undefined });
      left -= range.end - range.start;
      [this.shard, this.offset] = range.end === object.bytes ? [this.shard + 1, 0] : [this.shard, range.end];
    }
    return segments;
  }
}

/** Stages the parts that have these tallies. Throws a `Refusal` if one is beyond any function. */
export async function* assembleParts(
  { output }: Job,
  planned: PlannedTask,
  staged: readonly StagedRows[],
  tallies: readonly PartTotals[],
  { shardBytes, functionBytes }: Sizes,
): Rounds<WrittenPart[]> {
  const stream = new StagedStream(staged);
  const assemblies: AssembleTask[] = [];
  const packs: PackTask[] = [];
  const joins = new Map<Part, Segment[]>();
  const all = tallies.map((totals, index): Part => ({ ...totals, index, isLast: index === tallies.length - 1 }));
  for (const { items: parts, bytes } of chunkBySize(all, shardBytes, PARTS_PER_TASK)) {
    const part = parts[0] as Part;
    if (output.format === 'parquet' && bytes > functionBytes) {
      throw new Refusal(
        `a Parquet part is written by one function, and one would hold ${gibibytes(bytes)} of rows; set splitEvery or maxBytes`,
      );
    }
    if (bytes <= shardBytes || output.format === 'parquet')
      assemblies.push({ ...planned, parts, segments: stream.take(bytes) });
    else if (output.compression !== 'gzip') joins.set(part, stream.take(bytes));
    else {
      joins.set(part, []);
      for (let done = 0; done < bytes; done += shardBytes) {
        const segments = stream.take(Math.min(shardBytes, bytes - done));
        packs.push({ ...planned, part, segments, opens: done === 0, closes: done + shardBytes >= bytes });
      }
    }
  }

  const written: WrittenPart[] = [];
  for (const [task, parts] of (yield* round('assemble', assemblies)).entries()) {
    for (const [at, { index }] of (assemblies[task] as AssembleTask).parts.entries())
      written[index] = parts[at] as WrittenPart;
  }
  for (const [task, piece] of (yield* round('pack', packs)).entries())
    joins.get((packs[task] as PackTask).part)?.push(piece);
  const large = Array.from(joins, ([part, segments]) => ({ ...planned, part, segments }));
  const joined = yield* round('join', large);
  for (const [task, { part }] of large.entries()) written[part.index] = joined[task] as WrittenPart;
  return written;
}
