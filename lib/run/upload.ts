// Finds the object of an upload's event, and the parameters in its metadata.
import { unescape as percentDecode } from 'node:querystring';
import { readsPath } from '../job/paths/input-paths';
import type { JobLocations } from '../job/resolved-job';
import { ObjectGoneError, type PinnedObject, type Storage, type StoredObject } from '../storage/storage';
import type { UploadTrigger } from './deployment';

/** The paths that the event may mean and the job would read. Reports differ on whether EventBridge encodes keys. */
export function candidatePaths(locations: JobLocations, { bucket, key }: UploadTrigger): string[] {
  const { inputs, triggers } = locations.outline;
  const input = inputs.find(({ name }) => name === triggers.upload);
  if (!input) return [];
  const decoded = percentDecode(key.replaceAll('+', ' '));
  return [...new Set([key, decoded])].map((each) => `s3://${bucket}/${each}`).filter(readsPath(locations, input));
}

export const etagOf = ({ etag }: UploadTrigger) => etag.replaceAll('"', '');

/** The objects that have the event's bytes. One may be a later upload of the same bytes, with an event of its own. */
export async function withSameBytes(storage: Storage, paths: readonly string[], trigger: UploadTrigger) {
  const objects: StoredObject[] = [];
  for (const path of paths) {
    const object = await storage.stat(path);
    if (object?.etag === etagOf(trigger)) objects.push(object);
  }
  return objects;
}

export const isVersionOf = (trigger: UploadTrigger, { versionId }: StoredObject): boolean =>
  !trigger.versionId || !versionId || trigger.versionId === versionId;

export async function requireUnchanged(storage: Storage, { path, version, versionId }: PinnedObject): Promise<void> {
  const now = await storage.stat(path);
  if (now?.version !== version || now.versionId !== versionId) throw new ObjectGoneError(path);
}

/** S3 lower-cases the keys of user metadata, and sends values beyond ASCII as the encoded words of RFC 2047. */
export function injectedTexts(names: readonly string[], { metadata }: StoredObject): Record<string, string> {
  const given = new Map(Object.entries(metadata));
  const entries = names.flatMap((name) => {
    const text = given.get(name.toLowerCase());
    return text === undefined ? [] : [[name, decodeWords(text)]];
  });
  return Object.fromEntries(entries);
}

function decodeWords(text: string): string {
  return text.replace(/=\?utf-8\?([bq])\?([^?]*)\?=(?:\s+(?==\?utf-8\?))?/gi, (_, form: string, word: string) =>
    form.toLowerCase() === 'b'
      ? Buffer.from(word, 'base64').toString()
      : percentDecode(word.replaceAll('_', ' ').replaceAll('%', '%25').replaceAll('=', '%')),
  );
}
