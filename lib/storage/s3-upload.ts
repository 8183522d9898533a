import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { addressOf, explained } from './s3-requests';
import type { ByteSink } from './storage';

const MIB = 1024 * 1024;
const MIN_PART_BYTES = 5 * MIB;
const MAX_PARTS = 10_000;
const PARTS_AT_ONCE = 3;
const BACKLOG_BYTES = 16 * MIB;

export const partBytesFor = (expectedBytes: number): number =>
  Math.max(MIN_PART_BYTES, Math.ceil(expectedBytes / MAX_PARTS / MIB) * MIB);

/** The bytes that closed files have yet to send. Many small files may overlap, but few large ones. */
export class Backlog {
  private readonly sending = new Set<Promise<unknown>>();
  private bytes = 0;

  async hold(bytes: number, sent: Promise<unknown>): Promise<void> {
    this.bytes += bytes;
    const settled = Promise.allSettled([sent]).then(() => {
      this.bytes -= bytes;
      this.sending.delete(settled);
    });
    this.sending.add(settled);
    await sent;
  }

  async room(): Promise<void> {
    while (this.bytes > BACKLOG_BYTES) await Promise.race(this.sending);
  }
}

/** A small file is one PutObject; a larger one becomes a multipart upload as it grows. */
export class S3Sink implements ByteSink {
  private chunks: Buffer[] = [];
  private bytes = 0;
  private upload?: { readonly body: PassThrough; readonly done: Promise<unknown> };

  constructor(
    private readonly client: S3Client,
    private readonly path: string,
    private readonly partBytes: number,
    private readonly backlog: Backlog,
  ) {}

  async write(chunk: Uint8Array): Promise<void> {
    await this.backlog.room();
    this.chunks.push(Buffer.from(chunk));
    this.bytes += chunk.length;
    if (this.bytes <= this.partBytes) return;
    this.upload ??= this.startUpload();
    const { body, done } = this.upload;
    for (const held of this.chunks.splice(0)) {
      if (!body.write(held) && !body.destroyed) await once(body, 'drain').catch(() => {});
      if (body.destroyed) await done;
    }
  }

  close(): Promise<void> {
    if (this.upload) {
      this.upload.body.end();
      return this.backlog.hold(Math.min(this.bytes, PARTS_AT_ONCE * this.partBytes), this.upload.done);
    }
    const command = new PutObjectCommand({ ...addressOf(this.path), Body: Buffer.concat(this.chunks.splice(0)) });
    return this.backlog.hold(
      this.bytes,
      explained('write', this.path, () => this.client.send(command)),
    );
  }

  // Upload's own abort() returns before it has cleaned up, and never does while its source is idle.
  async abort(): Promise<void> {
    this.chunks = [];
    this.upload?.body.destroy(new Error('the upload was abandoned'));
    await this.upload?.done.catch(() => {});
  }

  private startUpload() {
    const body = new PassThrough({ objectMode: true, highWaterMark: 1 }).on('error', () => {});
    // Left alone, Upload would send all the other parts before it told of a failed one.
    const client: S3Client = Object.create(this.client);
    client.send = (command: Parameters<S3Client['send']>[0]) =>
      this.client.send(command).catch((error) => {
        body.destroy(error);
        throw error;
      });
    const params = { ...addressOf(this.path), Body: body };
    const upload = new Upload({ client, params, partSize: this.partBytes, queueSize: PARTS_AT_ONCE });
    const done = explained('write', this.path, () => upload.done());
    done.catch((error) => body.destroy(error));
    return { body, done };
  }
}
