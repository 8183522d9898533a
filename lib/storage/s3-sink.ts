import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { AbortMultipartUploadCommand, type S3Client } from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { addressOf, explain, MAX_PARTS } from './s3-requests';
import type { ByteSink } from './storage';

const MIB = 1024 * 1024;
/** At S3's minimum of 5 MiB a part, the requests would cost several times what the function does. */
const PART_BYTES = 16 * MIB;
const PARTS_AT_ONCE = 3;

/** Feeds lib-storage's `Upload`, which sends a small file as one PutObject and a larger one in parts. */
export class S3Sink implements ByteSink {
  /** In object mode, since a byte stream would copy its queued chunks into one. */
  private readonly body = new PassThrough({ objectMode: true, highWaterMark: 1 });
  private readonly maxBytes: number;
  /** Resolves once no request is under way, and a failed upload has been aborted. */
  private readonly finished: Promise<unknown>;
  private bytes = 0;
  private failure: Error | undefined;

  constructor(
    client: S3Client,
    private readonly path: string,
    expectedBytes: number,
  ) {
    const partSize = Math.max(PART_BYTES, Math.ceil(expectedBytes / MAX_PARTS / MIB) * MIB);
    this.maxBytes = partSize * MAX_PARTS;
    const params = { ...addressOf(path), Body: this.body, ChecksumAlgorithm: 'CRC32' as const };
    const upload = new Upload({ client: this.stoppingAtFailure(client), params, partSize, queueSize: PARTS_AT_ONCE });
    this.finished = upload.done().catch((error) => this.fail(error));
  }

  async write(chunk: Uint8Array): Promise<void> {
    this.bytes += chunk.length;
    if (this.bytes > this.maxBytes) {
      this.fail(new Error(`it is far larger than expected, and its upload can hold only ${this.maxBytes} bytes`));
    }
    if (this.body.destroyed) await (this.failure ?? this.finished);
    // The chunk is copied, because `Upload` keeps it until its part is full.
    else if (!this.body.write(Buffer.from(chunk)))
      await once(this.body, 'drain').catch(() => this.failure ?? this.finished);
    if (this.failure) throw this.failure;
  }

  async close(): Promise<void> {
    this.body.end();
    await this.finished;
    if (this.failure) throw this.failure;
  }

  /** `Upload.abort` would return before S3 has been told, and Lambda may freeze the process by then. */
  async abort(): Promise<void> {
    this.fail(new Error('the upload was aborted'));
    await this.finished;
  }

  /** When its body fails, `Upload` waits for the parts under way, and then aborts the multipart upload. */
  private fail(cause: unknown): void {
    this.failure ??= explain('write', this.path, cause);
    this.body.on('error', () => {}).destroy(this.failure);
  }

  /** Left to itself, `Upload` sends more parts after one has failed, and reports the failure only after them. */
  private stoppingAtFailure(client: S3Client): S3Client {
    const send = async (command: Parameters<S3Client['send']>[0]) => {
      if (this.failure && !(command instanceof AbortMultipartUploadCommand)) throw this.failure;
      return client.send(command).catch((error) => {
        this.fail(error);
        throw error;
      });
    };
    return { config: client.config, send } as S3Client;
  }
}
