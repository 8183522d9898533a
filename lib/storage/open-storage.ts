import type { S3Client } from '@aws-sdk/client-s3';
import { isS3 } from '../job/paths/paths';
import { LocalStorage } from './local-storage';
import { type Move, ObjectGoneError, type Storage } from './storage';
import { writeFile } from './write-file';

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

  async function transfer({ from, to, bytes, resumed }: Move): Promise<void> {
    const source = await storage.stat(from);
    if (!source) {
      if (resumed && (await storage.stat(to))?.bytes === bytes) return;
      throw new ObjectGoneError(from);
    }
    await writeFile(storage, to, storage.read(source), bytes);
    await storage.remove([from]);
  }

  const storage: Storage = {
    stat: async (path, versionId) => (await storageOf(path)).stat(path, versionId),
    async *list(prefix, depth) {
      yield* (await storageOf(prefix)).list(prefix, depth);
    },
    async *read(object, options) {
      yield* (await storageOf(object.path)).read(object, options);
    },
    create(path, expectedBytes) {
      const sink = storageOf(path).then((target) => target.create(path, expectedBytes));
      return {
        write: async (chunk) => (await sink).write(chunk),
        close: async () => (await sink).close(),
        abort: async () => (await sink).abort(),
      };
    },
    get: async (path) => (await storageOf(path)).get(path),
    putIf: async (path, text, tag) => (await storageOf(path)).putIf(path, text, tag),
    move: async (move) => (isS3(move.from) === isS3(move.to) ? (await storageOf(move.to)).move(move) : transfer(move)),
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
