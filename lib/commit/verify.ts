import pMap from 'p-map';
import { hasContent, readChecksum } from '../storage/content';
import { type Content, ObjectGoneError, REQUESTS_AT_ONCE, type Storage } from '../storage/storage';
import type { ListedPart, Manifest } from './manifest';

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
  try {
    const found = await readChecksum(storage, stored);
    return found === part.crc32 ? undefined : `has the checksum ${found}, not ${part.crc32}`;
  } catch (error) {
    if (error instanceof ObjectGoneError) return 'changed while it was read';
    throw error;
  }
}

/** The paths of the parts that were taken away or replaced. It trusts a checksum in an object's metadata. */
export async function missingParts(storage: Storage, { parts }: Manifest): Promise<string[]> {
  const check = async (part: ListedPart) => ((await isInPlace(storage, part)) ? [] : [part.path]);
  return (await pMap(parts, check, { concurrency: REQUESTS_AT_ONCE })).flat();
}

export interface KnownFile extends Content {
  readonly path: string;
}

export async function isInPlace(storage: Storage, file: KnownFile): Promise<boolean> {
  try {
    return await hasContent(storage, await storage.stat(file.path), file);
  } catch (error) {
    if (error instanceof ObjectGoneError) return false;
    throw error;
  }
}
