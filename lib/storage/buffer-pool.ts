/** All that a run of large parts has in use at once. */
const MAX_IDLE_BYTES = 64 * 1024 * 1024;

/** V8 answers every few MB of new buffers with a full collection, which costs more than the upload that they carry. */
export class BufferPool {
  private readonly idle: Buffer[] = [];

  take(bytes: number): Buffer {
    const index = this.idle.findLastIndex((buffer) => buffer.length === bytes);
    return (index < 0 ? undefined : this.idle.splice(index, 1)[0]) ?? Buffer.allocUnsafeSlow(bytes);
  }

  give(buffer: Buffer): void {
    this.idle.push(buffer);
    let idleBytes = this.idle.reduce((sum, { length }) => sum + length, 0);
    while (idleBytes > MAX_IDLE_BYTES && this.idle.length > 1) idleBytes -= this.idle.shift()?.length ?? 0;
  }
}
