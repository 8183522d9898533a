import { crc32 } from 'node:zlib';
import type { Encoder } from '../../formats/output-format';
import type { ByteSink } from '../../storage/storage';
import type { WrittenPart } from '../request';

/** Smaller pieces are gathered first, since each write has its price. */
const GATHER_BYTES = 32 << 10;

export const checksumText = (checksum: number): string => checksum.toString(16).padStart(8, '0');

/** One part on its way to storage: packed, counted and checksummed. */
export class PartStream {
  private gathered: Buffer[] = [];
  private gatheredBytes = 0;
  private bytes = 0;
  private checksum = 0;

  constructor(
    private readonly sink: ByteSink,
    private readonly packer?: Encoder,
  ) {}

  /** The chunk is free again once this settles. */
  async write(chunk: Uint8Array): Promise<void> {
    if (chunk.length >= GATHER_BYTES) {
      await this.flush();
      await this.pack(chunk);
    } else if (chunk.length > 0) {
      this.gathered.push(Buffer.from(chunk));
      this.gatheredBytes += chunk.length;
      if (this.gatheredBytes >= GATHER_BYTES) await this.flush();
    }
  }

  async close(rows: number): Promise<WrittenPart> {
    await this.flush();
    for await (const packed of this.packer?.end() ?? []) await this.store(packed);
    await this.sink.close();
    const checksum = (await this.sink.crc32?.()) ?? this.checksum;
    return { rows, bytes: this.bytes, crc32: checksumText(checksum) };
  }

  abort(): Promise<void> {
    return this.sink.abort();
  }

  private async flush(): Promise<void> {
    if (this.gatheredBytes === 0) return;
    const chunk = Buffer.concat(this.gathered);
    this.gathered = [];
    this.gatheredBytes = 0;
    await this.pack(chunk);
  }

  private async pack(chunk: Uint8Array): Promise<void> {
    if (!this.packer) return this.store(chunk);
    for await (const packed of this.packer.push(chunk)) await this.store(packed);
  }

  private store(chunk: Uint8Array): Promise<void> {
    this.bytes += chunk.length;
    if (!this.sink.crc32) this.checksum = crc32(chunk, this.checksum);
    return this.sink.write(chunk);
  }
}
