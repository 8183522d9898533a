import { crc32 } from 'node:zlib';
import pMap from 'p-map';
import { ObjectGoneError, type Storage } from '../storage/storage';
import type { ListedPart, Manifest } from './manifest';
import { checksumText } from './parts';

const PARTS_AT_ONCE = 8;

/** Reads every part, and returns those whose size or checksum is not the manifest's. */
export async function verifyParts(storage: Storage, { parts }: Manifest) {
  const check = async (part: ListedPart) => {
    const problem = await problemOf(storage, part);
    return problem ? [{ path: part.path, problem }] : [];
  };
  return (await pMap(parts, check, { concurrency: PARTS_AT_ONCE })).flat();
}

async function problemOf(storage: Storage, part: ListedPart): Promise<string | undefined> {
  const stored = await storage.stat(part.path);
  if (!stored) return 'is missing';
  if (stored.bytes !== part.bytes) return `has ${stored.bytes} bytes, not ${part.bytes}`;
  let checksum = 0;
  try {
    for await (const chunk of storage.read(stored)) checksum = crc32(chunk, checksum);
  } catch (error) {
    if (error instanceof ObjectGoneError) return 'changed while it was read';
    throw error;
  }
  const found = checksumText(checksum);
  return found === part.crc32 ? undefined : `has the checksum ${found}, not ${part.crc32}`;
}
