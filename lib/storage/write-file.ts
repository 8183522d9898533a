import type { Storage } from './storage';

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
