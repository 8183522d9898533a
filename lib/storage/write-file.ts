import type { Piece, Storage } from './storage';

export async function* chunksIn(storage: Pick<Storage, 'read'>, pieces: readonly Piece[]): AsyncGenerator<Uint8Array> {
  for (const piece of pieces) yield* 'range' in piece ? storage.read(piece.object, { range: piece.range }) : [piece];
}

export async function readWhole(storage: Pick<Storage, 'read'>, pieces: readonly Piece[]): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of chunksIn(storage, pieces)) chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks);
}

/** Writes a whole file, or nothing. */
export async function writeFile(
  storage: Storage,
  path: string,
  chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  expectedBytes?: number,
): Promise<void> {
  const sink = storage.create(path, expectedBytes);
  try {
    for await (const chunk of chunks) await sink.write(chunk);
    await sink.close();
  } catch (error) {
    await sink.abort();
    throw error;
  }
}
