// The JSON files that hold a run's state, read with a schema and written only on a condition.
import { createHash } from 'node:crypto';
import type * as z from 'zod';
import { type Storage, StorageError } from '../storage/storage';

export interface Stored<T> {
  readonly value: T;
  readonly tag: string;
}

export class InvalidDocumentError extends StorageError {}

export const digest = (value: unknown, digits: number): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, digits);

export const documentText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export async function readDocument<T>(storage: Storage, path: string, schema: z.ZodType<T>) {
  const found = await storage.get(path);
  if (!found) return undefined;
  const invalid = (why: string) => new InvalidDocumentError('use', path, why);
  let json: { version?: unknown } | null;
  try {
    json = JSON.parse(found.text);
  } catch {
    throw invalid('it is not JSON, so something other than Catena wrote it');
  }
  if (typeof json?.version === 'number' && json.version > 1) {
    throw invalid(`its format is version ${json.version}, which needs a newer Catena`);
  }
  const { data, error } = schema.safeParse(json);
  if (!error) return { value: data, tag: found.tag } satisfies Stored<T>;
  throw invalid(`it is not as Catena writes it; "${error.issues[0]?.path.join('.')}" is missing or wrong`);
}

/**
 * Replaces the document that has `tag`, or creates it. Gives the new tag, or nothing if another writer came first.
 * After a lost response, matching text proves that our write succeeded, so `value` must name its writer.
 */
export async function swapDocument(storage: Storage, path: string, value: unknown, tag: string | undefined) {
  const text = documentText(value);
  const landed = async () => {
    const found = await storage.get(path);
    return found?.text === text ? found.tag : undefined;
  };
  let written: string | undefined;
  try {
    written = await storage.putIf(path, text, tag);
  } catch (error) {
    written = await landed().catch(() => undefined);
    if (written === undefined) throw error;
  }
  return written ?? landed();
}
