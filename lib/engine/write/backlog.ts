import type { SpillFile } from '../../steps/step';

const MEMORY_BYTES = 4 << 20;
const CHUNK_BYTES = 256 << 10;

/** The bytes of a group whose part is not yet known. A group may be as large as a part, so they spill. */
export class Backlog {
  bytes = 0;
  private chunks: Buffer[] = [];
  private file: SpillFile | undefined;
  private spilledBytes = 0;

  constructor(private readonly createSpillFile: () => SpillFile) {}

  add(chunk: Uint8Array): void {
    this.bytes += chunk.length;
    if (this.bytes <= MEMORY_BYTES) {
      this.chunks.push(Buffer.from(chunk));
      return;
    }
    this.file ??= this.createSpillFile();
    this.file.append(chunk);
    this.spilledBytes += chunk.length;
  }

  /** Everything, in order. A chunk is valid until the next is pulled. */
  *drain(): Generator<Uint8Array> {
    const { chunks, file, spilledBytes } = this;
    [this.chunks, this.file, this.bytes, this.spilledBytes] = [[], undefined, 0, 0];
    yield* chunks;
    if (!file) return;
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let position = 0; position < spilledBytes; position += CHUNK_BYTES)
      yield buffer.subarray(0, file.read(buffer, position));
    file.discard();
  }
}
