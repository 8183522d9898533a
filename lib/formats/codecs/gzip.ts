import { once } from 'node:events';
import { pipeline } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { DataError } from '../../columns/errors';
import { otherKind, SIGNATURE_BYTES } from '../file-kind';
import type { Source } from '../source';
import type { Codec, Encoder } from './codec';

const DECODED_CHUNK_BYTES = 256 << 10;

async function* decode(stored: Source): AsyncGenerator<Uint8Array> {
  if (stored.size === 0) return;
  let start: Buffer | undefined;
  async function* copies() {
    for await (const chunk of stored.chunks()) {
      start ??= Buffer.from(chunk.subarray(0, SIGNATURE_BYTES));
      yield Buffer.from(chunk);
    }
  }
  try {
    // An error on either side reaches the iteration.
    yield* pipeline(copies, createGunzip({ chunkSize: DECODED_CHUNK_BYTES }), () => {});
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith('Z_') || !start) throw error;
    const { path } = stored;
    if (start[0] === 0x1f)
      throw new DataError('damaged-file', `the gzip data is cut short or damaged (${message})`, { path });
    const reason = otherKind(start) ?? 'the name ends in .gz, but this is not a gzip file; rename it';
    throw new DataError('wrong-format', reason, { path });
  }
}

function encoder(): Encoder {
  const stream = createGzip({ chunkSize: 64 << 10 });
  const compressed: Buffer[] = [];
  stream.on('data', (chunk: Buffer) => compressed.push(chunk));
  return {
    async *push(chunk) {
      await new Promise((resolve) => stream.write(chunk, resolve));
      yield* compressed.splice(0);
    },
    async *end() {
      await once(stream.end(), 'end');
      yield* compressed.splice(0);
    },
  };
}

export const gzip: Codec = {
  name: 'gzip',
  ending: '.gz',
  seekable: false,
  concatenable: true,
  compressed: true,
  decode,
  encoder,
};
