// Makes one large part on the server, without its rows passing through a function again.
import { crc32 } from 'node:zlib';
import { stagedPart } from '../../commit/work-area';
import type { WrittenPart } from '../../engine/request';
import type { Part } from '../../plan/parts';
import { combineCrc32 } from '../../storage/crc32';
import { bytesIn, type Storage } from '../../storage/storage';
import type { TaskContext } from '../rounds/context';
import { outputFor, type PlannedTask } from '../survey/worker-plan';
import type { Segment } from './assemble-task';

export interface JoinTask extends PlannedTask {
  readonly part: Part;
  /** Its rows or, if the part is encoded, all of it. */
  readonly segments: readonly Segment[];
}

export async function joinTask({ part, segments, ...planned }: JoinTask, context: TaskContext): Promise<WrittenPart> {
  const { storage, folder } = context;
  const { frame, encoder } = await outputFor(context, planned);
  const pieces = encoder ? segments : [frame.opening(part.id), ...segments, frame.endOf(part)];
  let [bytes, checksum] = [0, 0];
  for (const piece of pieces) {
    const length = bytesIn(piece);
    checksum = combineCrc32(checksum, 'range' in piece ? await checksumOf(storage, piece) : crc32(piece), length);
    bytes += length;
  }
  await storage.join(stagedPart(folder, part.id), pieces);
  return { id: part.id, rows: part.rows, bytes, crc32: checksum };
}

/** Only the shards in which the part starts and ends have to be read. */
async function checksumOf(storage: Storage, { object, range, crc32: known }: Segment): Promise<number> {
  if (known !== undefined) return known;
  let checksum = 0;
  for await (const chunk of storage.read(object, { range })) checksum = crc32(chunk, checksum);
  return checksum;
}
