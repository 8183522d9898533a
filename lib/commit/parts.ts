// Parts, as a manifest lists them.
import { isDeepStrictEqual } from 'node:util';
import type { WrittenPart } from '../engine/request';
import { type PartId, partAfter } from '../plan/parts';
import { checksumText } from '../storage/content';
import type { ListedPart } from './manifest';

export function listedPart(path: string, { id: { index, ...series }, rows, bytes, crc32 }: WrittenPart): ListedPart {
  return { path, ...series, rows, bytes, crc32: checksumText(crc32) };
}

/** A manifest lists the parts of each output and partition together and in order, so it needs no indexes. */
export function partIds(parts: readonly ListedPart[]): PartId[] {
  let last: PartId | undefined;
  return parts.map(({ output, partition }) => {
    const follows = last && last.output === output && isDeepStrictEqual(last.partition, partition);
    last = last && follows ? partAfter(last) : { output, partition, index: 0 };
    return last;
  });
}
