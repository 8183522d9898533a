// Not lib-storage's Upload: that copies each part into a new buffer, and sends all the rest after one has failed.
import { crc32 } from 'node:zlib';
import {
  AbortMultipartUploadCommand,
  type CompletedPart,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  PutObjectCommand,
  type S3Client,
  UploadPartCommand,
} from '@aws-sdk/client-s3';
import type { BufferPool } from './buffer-pool';
import { combineCrc32 } from './crc32';
import { addressOf, explain, MAX_PARTS, MIN_PART_BYTES, type S3Address } from './s3-requests';
import type { ByteSink } from './storage';

const MIB = 1024 * 1024;
const SMALLEST_BUFFER_BYTES = 16 * 1024;
/** At 5 MiB a part, S3's requests cost several times what the function does, so a large file takes more memory. */
const LARGE_FILE_BYTES = 32 * MIB;
const LARGE_PART_BYTES = 16 * MIB;

const partsAtOnce = (partBytes: number) => (partBytes < LARGE_PART_BYTES ? 3 : 2);

/** The size of part `index`, from 0. The last few thousand grow, in case the file is far larger than expected. */
export function partBytesFor(expectedBytes: number, index: number): number {
  const least = expectedBytes < LARGE_FILE_BYTES ? MIN_PART_BYTES : LARGE_PART_BYTES;
  const planned = Math.max(least, Math.ceil(expectedBytes / MAX_PARTS / MIB) * MIB);
  return Math.min(planned * 2 ** Math.max(0, Math.floor((index - 6000) / 500)), 2047 * MIB);
}

/** A small file is one PutObject; a larger one becomes a multipart upload as it grows. */
export class S3Sink implements ByteSink {
  private readonly address: S3Address;
  private buffer: Buffer | undefined;
  private filled = 0;
  /** Of the bytes in the buffer, and of those before them. */
  private filledChecksum = 0;
  private sentChecksum = 0;
  private upload: Promise<S3Address & { UploadId: string | undefined }> | undefined;
  private readonly parts: CompletedPart[] = [];
  private readonly sending = new Set<Promise<void>>();
  private failure: Error | undefined;

  constructor(
    private readonly client: S3Client,
    private readonly pool: BufferPool,
    private readonly path: string,
    private readonly expectedBytes: number,
  ) {
    this.address = addressOf(path);
  }

  async write(chunk: Uint8Array): Promise<void> {
    for (let rest = chunk; rest.length > 0; ) {
      const partBytes = partBytesFor(this.expectedBytes, this.parts.length);
      if (this.filled === partBytes) {
        this.sendPart();
        await this.sendingFewerThan(partsAtOnce(partBytes) + 1);
        continue;
      }
      const piece = rest.subarray(0, partBytes - this.filled);
      this.roomFor(this.filled + piece.length, partBytes).set(piece, this.filled);
      this.filled += piece.length;
      this.filledChecksum = crc32(piece, this.filledChecksum);
      rest = rest.subarray(piece.length);
    }
  }

  async close(): Promise<void> {
    try {
      if (!this.upload)
        return await this.send((content) => this.client.send(new PutObjectCommand({ ...this.address, ...content })));
      this.sendPart();
      await this.sendingFewerThan(1);
      const MultipartUpload = { Parts: this.parts };
      await this.client.send(new CompleteMultipartUploadCommand({ ...(await this.upload), MultipartUpload }));
      this.upload = undefined;
    } catch (error) {
      await this.abort();
      throw explain('write', this.path, error);
    }
  }

  async abort(): Promise<void> {
    const { upload } = this;
    this.upload = undefined;
    // A part that landed after the abort would be kept, and billed.
    await Promise.all(this.sending);
    // If this fails too, the bucket's lifecycle rule is all that is left.
    await upload?.then((started) => this.client.send(new AbortMultipartUploadCommand(started))).catch(() => {});
  }

  async crc32(): Promise<number> {
    return this.sentChecksum;
  }

  /** A file's first buffer grows by steps, so that many small files take little memory. */
  private roomFor(bytes: number, partBytes: number): Buffer {
    const old = this.buffer;
    if (old && old.length >= bytes) return old;
    const stepped = Math.max(SMALLEST_BUFFER_BYTES, 2 ** Math.ceil(Math.log2(bytes)));
    this.buffer = this.pool.take(this.upload ? partBytes : Math.min(stepped, partBytes));
    old?.copy(this.buffer, 0, 0, this.filled);
    if (old) this.pool.give(old);
    return this.buffer;
  }

  private async send(request: (content: { Body: Buffer; ChecksumCRC32: string }) => Promise<unknown>): Promise<void> {
    const { buffer, filled } = this;
    const checksum = Buffer.alloc(4);
    checksum.writeUInt32BE(this.filledChecksum);
    this.sentChecksum = combineCrc32(this.sentChecksum, this.filledChecksum, filled);
    [this.buffer, this.filled, this.filledChecksum] = [undefined, 0, 0];
    await request({ Body: buffer?.subarray(0, filled) ?? Buffer.alloc(0), ChecksumCRC32: checksum.toString('base64') });
    if (buffer) this.pool.give(buffer);
  }

  private sendPart(): void {
    this.upload ??= this.client
      .send(new CreateMultipartUploadCommand({ ...this.address, ChecksumAlgorithm: 'CRC32' }))
      .then(({ UploadId }) => ({ ...this.address, UploadId }));
    const { upload, parts } = this;
    const PartNumber = parts.push({});
    const sent = this.send(async (content) => {
      const command = new UploadPartCommand({ ...(await upload), PartNumber, ...content });
      const { ETag, ChecksumCRC32 } = await this.client.send(command);
      parts[PartNumber - 1] = { PartNumber, ETag, ChecksumCRC32 };
    })
      .catch((error) => {
        this.failure ??= explain('write', this.path, error);
      })
      .finally(() => this.sending.delete(sent));
    this.sending.add(sent);
  }

  private async sendingFewerThan(count: number): Promise<void> {
    while (this.sending.size >= count) await Promise.race(this.sending);
    if (this.failure) throw this.failure;
  }
}
