// What every kind of storage must do.
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { beforeEach, describe, expect, it } from 'vitest';
import { checksumText } from '../../lib/storage/content';
import { ObjectGoneError } from '../../lib/storage/storage';
import { writeFile } from '../../lib/storage/write-file';

const MIB = 1 << 20;

export const AWKWARD_NAMES = [
  'a b.csv',
  'a+b.csv',
  '100%.csv',
  '%2F%20.csv',
  '..csv',
  '[x]{y,z}(1)!*?.csv',
  'a#b&c=d;<e>.csv',
  '注文 é😀.csv',
  "it's $&.csv",
];

/** Bytes in which no two stretches are alike, so that one out of place shows. */
export function patterned(length) {
  return Buffer.from(Uint32Array.from({ length: Math.ceil(length / 4) }, (_, index) => index).buffer, 0, length);
}

export const md5 = (bytes) => createHash('md5').update(bytes).digest('hex');

export async function readAll(storage, object, options) {
  const chunks = [];
  for await (const chunk of storage.read(object, options)) chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks);
}

/** Counts the multipart uploads that a client has begun, and those that are still open. No listing shows them. */
export function watchUploads(client) {
  const uploads = { begun: 0, open: 0 };
  const count =
    (next, { commandName }) =>
    async (args) => {
      const result = await next(args);
      if (commandName === 'CreateMultipartUploadCommand')
        Object.assign(uploads, { begun: uploads.begun + 1, open: uploads.open + 1 });
      if (/^(Complete|Abort)MultipartUpload/.test(commandName)) uploads.open--;
      return result;
    };
  client.middlewareStack.add(count, { step: 'initialize' });
  return uploads;
}

/** `open` gives the `storage`, an empty `folder` with no slash at its end and, for S3, what `watchUploads` gives. */
export function storageContract(name, open) {
  describe(name, () => {
    let storage;
    let folder;
    let uploads;
    beforeEach(async () => {
      ({ storage, folder, uploads } = await open());
    });

    const at = (path) => `${folder}/${path}`;
    const put = (path, content) => writeFile(storage, at(path), [Buffer.from(content)]);
    const bytesOf = async (path, options) => readAll(storage, await storage.stat(at(path)), options);
    const textOf = async (path, options) => String(await bytesOf(path, options));
    async function names(prefix = '', depth = undefined) {
      const found = [];
      for await (const { path } of storage.list(at(prefix), depth)) found.push(path.slice(folder.length + 1));
      return found.sort();
    }

    it('finds nothing where nothing was written', async () => {
      expect(await storage.stat(at('none'))).toBeUndefined();
      expect(await storage.get(at('none'))).toBeUndefined();
      expect(await names('none/')).toEqual([]);
    });

    it('shows a file only once it is closed, though its writer reuses one buffer', async () => {
      const sink = storage.create(at('a/b/file'));
      const buffer = Buffer.from('one,');
      await sink.write(buffer);
      await sink.write(buffer.fill('two,'));
      buffer.fill('?');
      expect(await storage.stat(at('a/b/file'))).toBeUndefined();
      await sink.close();
      expect(await textOf('a/b/file')).toBe('one,two,');
      expect(await names()).toEqual(['a/b/file']);
    });

    it('keeps an empty file', async () => {
      await storage.create(at('empty')).close();
      expect(await storage.stat(at('empty'))).toMatchObject({ bytes: 0 });
      expect(await textOf('empty')).toBe('');
    });

    it('writes, moves and reads a file too large for one request', async () => {
      const bytes = patterned(11 * MIB + 3);
      const chunks = Array.from({ length: 12 }, (_, index) => bytes.subarray(index * MIB, (index + 1) * MIB));
      await writeFile(storage, at('large'), chunks);
      await storage.move({ from: at('large'), to: at('moved'), bytes: bytes.length });
      expect(md5(await bytesOf('moved'))).toBe(md5(bytes));
    });

    it.each([10, 6 * MIB])('leaves nothing of a file abandoned after %i bytes', async (length) => {
      const sink = storage.create(at('file'));
      await sink.write(patterned(length));
      if (uploads && length > 5 * MIB) await expect.poll(() => uploads.begun, { timeout: 20_000 }).toBe(1);
      await sink.abort();
      expect([await names(), uploads?.open ?? 0]).toEqual([[], 0]);
    });

    it.each([0, 10, 11 * MIB + 3])('gives the checksum of %i bytes as it closes', async (length) => {
      const [sink, bytes] = [storage.create(at('file')), patterned(length)];
      for (let start = 0; start < length; start += MIB) await sink.write(bytes.subarray(start, start + MIB));
      expect(await sink.close()).toBe(crc32(bytes));
    });

    it('reads a range, cut to the end of the file', async () => {
      await put('digits', '0123456789');
      const range = (start, end) => textOf('digits', { range: { start, end } });
      expect([await range(2, 5), await range(8, 99), await range(4, 4)]).toEqual(['234', '89', '']);
    });

    it('refuses to read a version that was replaced or deleted', async () => {
      await put('file', 'first');
      const pinned = await storage.stat(at('file'));
      await put('file', 'other text');
      await expect(readAll(storage, pinned)).rejects.toThrow(ObjectGoneError);
      await storage.remove([at('file')]);
      await expect(readAll(storage, pinned)).rejects.toThrow(ObjectGoneError);
    });

    it('lists the version that stat gives', async () => {
      await put('file', 'text');
      const { path, version, bytes } = await storage.stat(at('file'));
      const listed = [];
      for await (const file of storage.list(at(''))) listed.push(file);
      expect(listed).toMatchObject([{ path, version, bytes }]);
    });

    it('lists by a prefix of a name, to a depth', async () => {
      for (const path of ['in/a1', 'in/a/2', 'in/a/b/3', 'in/b', 'inner']) await put(path, '.');
      expect(await names('in/a')).toEqual(['in/a/2', 'in/a/b/3', 'in/a1']);
      expect(await names('in/', 1)).toEqual(['in/a/2', 'in/a1', 'in/b']);
      expect(await names('in/', 0)).toEqual(['in/a1', 'in/b']);
    });

    it('lists and clears more files than one page holds, and spares a folder with a longer name', async () => {
      for (let start = 0; start < 1025; start += 25) {
        await Promise.all(Array.from({ length: 25 }, (_, index) => put(`many/${start + index}`, '.')));
      }
      await put('many.1/kept', '.');
      expect(new Set(await names('many/')).size).toBe(1025);
      await storage.clear(at('many'));
      expect(await names()).toEqual(['many.1/kept']);
    });

    it.each(AWKWARD_NAMES)('takes the name %s literally', async (name) => {
      await put(`in/${name}`, name);
      expect(await names(`in/${name}`)).toEqual([`in/${name}`]);
      await storage.move({ from: at(`in/${name}`), to: at(`out/${name}`), bytes: Buffer.byteLength(name) });
      expect(await textOf(`out/${name}`)).toBe(name);
      await storage.remove([at(`in/${name}`), at(`out/${name}`), at('never there')]);
      expect(await names()).toEqual([]);
    });

    it('creates a document only if it is absent, and replaces it only by its tag', async () => {
      const first = await storage.putIf(at('doc'), 'é1', undefined);
      expect(await storage.get(at('doc'))).toEqual({ text: 'é1', tag: first });
      expect(await storage.putIf(at('doc'), '2', undefined)).toBeUndefined();
      const second = await storage.putIf(at('doc'), '3', first);
      expect(await storage.putIf(at('doc'), '4', first)).toBeUndefined();
      expect(await storage.get(at('doc'))).toEqual({ text: '3', tag: second });
      expect(await names()).toEqual(['doc']);
    });

    it('lets one of many racing writers win', async () => {
      let tag;
      for (let round = 0; round < 4; round++) {
        const race = Array.from({ length: 12 }, (_, writer) => storage.putIf(at('doc'), `${round}.${writer}`, tag));
        const tags = await Promise.all(race);
        expect(tags.filter(Boolean)).toHaveLength(1);
        tag = tags.find(Boolean);
        expect(await storage.get(at('doc'))).toEqual({ text: `${round}.${tags.indexOf(tag)}`, tag });
      }
    });

    it('tells a file that it moved from an older and a newer one of the same size', async () => {
      await put('to', 'old');
      await put('work/from', 'new');
      const move = { from: at('work/from'), to: at('to'), bytes: 3, crc32: checksumText(crc32('new')) };
      expect(await storage.wasMoved(move)).toBe(false);
      await storage.move(move);
      await storage.clear(at('work'));
      expect([await storage.wasMoved(move), await textOf('to')]).toEqual([true, 'new']);
      await put('to', 'odd');
      expect(await storage.wasMoved(move)).toBe(false);
    });

    it('refuses to move what is not there', async () => {
      await expect(storage.move({ from: at('none'), to: at('to'), bytes: 1 })).rejects.toThrow(ObjectGoneError);
    });
  });
}
