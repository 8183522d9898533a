import { combineCrc32 } from './crc32';
import type { S3Upload } from './s3-upload';
import { type ByteSink, ObjectGoneError, type ObjectRange, type Storage } from './storage';

/**
 * A file of any size. An upload holds only `maxParts` parts, whose size is fixed at its start, so a file that is far
 * larger than expected goes on in further uploads, which are joined at the end. Until then `path` holds the first.
 */
export function s3Sink(storage: Storage, path: string, maxParts: number, start: (path: string) => S3Upload): ByteSink {
  const paths = [path];
  let upload = start(path);
  let checksum = 0;

  async function closeUpload(): Promise<void> {
    checksum = combineCrc32(checksum, await upload.close(), upload.bytes);
  }

  async function wholeOf(piece: string): Promise<ObjectRange> {
    const object = await storage.stat(piece);
    if (!object) throw new ObjectGoneError(piece);
    return { object, range: { start: 0, end: object.bytes } };
  }

  return {
    async write(chunk) {
      if (upload.bytes + chunk.length > upload.partBytes * maxParts) {
        await closeUpload();
        const next = `${path}-continued-${paths.length}`;
        paths.push(next);
        upload = start(next);
      }
      await upload.write(chunk);
    },
    async close() {
      await closeUpload();
      if (paths.length > 1) {
        await storage.join(path, await Promise.all(paths.map(wholeOf)));
        await storage.remove(paths.slice(1));
      }
      return checksum;
    },
    async abort() {
      await upload.abort();
      if (paths.length > 1) await storage.remove(paths).catch(() => {});
    },
  };
}
