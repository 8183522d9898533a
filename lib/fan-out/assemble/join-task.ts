// Makes one large part on the server, without its rows passing through a function again.
import { crc32 } from 'node:zlib';
import { stagedPart } from '../../commit/work-area';
import type { WrittenPart } from '../../engine/request';
import { checksumText } from '../../engine/write/part-stream';
import { Heap } from '../../kernels/heap';
import { combineCrc32 } from '../../storage/crc32';
import { bytesIn, type Storage } from '../../storage/storage';
import type { TaskContext } from '../rounds/context';
import { type PlannedTask, planFor } from '../survey/worker-plan';
import type { Part, Segment } from './assemble-task';

export interface JoinTask extends PlannedTask {
  readonly part: Part;
  /** Its rows or, if the part is packed, all of it. */
  readonly segments: readonly Segment[];
}

export async function joinTask({ part, segments, ...planned }: JoinTask, context: TaskContext): Promise<WrittenPart> {
  const { storage, folder } = context;
  const { frame, encoder } = (await planFor(context, planned, new Heap())).output;
  const closing = [frame.closing(part.index, part), ...(part.isLast ? [frame.ending] : [])];
  const pieces = encoder ? segments : [frame.opening(part.index), ...segments, ...closing];
  let [bytes, checksum] = [0, 0];
  for (const piece of pieces) {
    const length = bytesIn(piece);
    checksum = combineCrc32(checksum, 'range' in piece ? await checksumOf(storage, piece) : crc32(piece), length);
    bytes += length;
  }
  await storage.join(stagedPart(folder, part.index), pieces);
  return { rows: part.rows, bytes, crc32: checksumText(checksum) };
}

/** Only the shards in which the part starts and ends have to be read. */
async function checksumOf(storage: Storage, { object, range, crc32: known }: Segment): Promise<number> {
  if (known !== undefined) return known;
  let checksum = 0;
  for await (const chunk of storage.read(object, { range })) checksum = crc32(chunk, checksum);
  return checksum;
}
