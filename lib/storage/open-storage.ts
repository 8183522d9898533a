import type { S3Client } from '@aws-sdk/client-s3';
import { isS3 } from '../job/paths/paths';
import { hasContent, labelsOf } from './content';
import { LocalStorage } from './local-storage';
import { type Move, ObjectGoneError, type Storage } from './storage';
import { writeWhole } from './write-file';

/**
 * Storage for local and `s3://` paths alike. The AWS SDK loads when the first such URL is used.
 * A `client` is best made by `createS3Client`, which sets timeouts.
 */
export function openStorage(client?: S3Client): Storage {
  const local = new LocalStorage();
  let s3: Promise<Storage> | undefined;
  const storageOf = async (path: string): Promise<Storage> => {
    if (!isS3(path)) return local;
    s3 ??= import('./s3-storage').then(({ S3Storage }) => new S3Storage(client));
    return s3;
  };

  async function transfer(move: Move): Promise<void> {
    const source = await storage.stat(move.from);
    if (!source) throw new ObjectGoneError(move.from);
    await writeWhole(storage.create(move.to, move.bytes, labelsOf(move)), storage.read(source));
  }

  const storage: Storage = {
    stat: async (path, versionId) => (await storageOf(path)).stat(path, versionId),
    async *list(prefix, depth) {
      yield* (await storageOf(prefix)).list(prefix, depth);
    },
    async *read(object, options) {
      yield* (await storageOf(object.path)).read(object, options);
    },
    create(path, expectedBytes, labels) {
      const sink = storageOf(path).then((target) => target.create(path, expectedBytes, labels));
      return {
        write: async (chunk) => (await sink).write(chunk),
        close: async () => (await sink).close(),
        abort: async () => (await sink).abort(),
      };
    },
    get: async (path) => (await storageOf(path)).get(path),
    putIf: async (path, text, tag) => (await storageOf(path)).putIf(path, text, tag),
    move: async (move) => (isS3(move.from) === isS3(move.to) ? (await storageOf(move.to)).move(move) : transfer(move)),
    async wasMoved(move) {
      if (isS3(move.from) === isS3(move.to)) return (await storageOf(move.to)).wasMoved(move);
      // 0.1.0 left no origin on what it uploaded, but removed the source.
      if (!(await storage.stat(move.from)) && (await hasContent(storage, await storage.stat(move.to), move)))
        return true;
      return isS3(move.to) && (await storageOf(move.to)).wasMoved(move);
    },
    join: async (path, pieces) => (await storageOf(path)).join(path, pieces),
    async remove(paths) {
      const urls = paths.filter(isS3);
      if (urls[0]) await (await storageOf(urls[0])).remove(urls);
      await local.remove(paths.filter((path) => !isS3(path)));
    },
    clear: async (folder) => (await storageOf(folder)).clear(folder),
  };
  return storage;
}
