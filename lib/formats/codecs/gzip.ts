import { once } from 'node:events';
import { createGzip } from 'node:zlib';
import type { Encoder } from '../output-format';

export function gzipEncoder(): Encoder {
  const gzip = createGzip({ chunkSize: 64 << 10 });
  const packed: Buffer[] = [];
  gzip.on('data', (chunk: Buffer) => packed.push(chunk));
  return {
    async *push(chunk) {
      await new Promise((resolve) => gzip.write(chunk, resolve));
      yield* packed.splice(0);
    },
    async *end() {
      await once(gzip.end(), 'end');
      yield* packed.splice(0);
    },
  };
}
