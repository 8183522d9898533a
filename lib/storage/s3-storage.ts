import { setTimeout as sleep } from 'node:timers/promises';
import {
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
} from '@aws-sdk/client-s3';
import pMap from 'p-map';
import { BufferPool } from './buffer-pool';
import { createS3Client } from './s3-client';
import { type Copying, copyObject, joinObjects, ORIGIN_KEY, originOf } from './s3-copy';
import { readObject } from './s3-read';
import { addressOf, explained, isMissingKey, statusOf, unlessMissing, unquoted, versionOf } from './s3-requests';
import { S3Sink } from './s3-upload';
import { type Move, ObjectGoneError, type Piece, type PinnedObject, type ReadOptions, type Storage } from './storage';

export interface S3Tuning {
  /** How long a body may bring nothing before it is asked for again. */
  readonly stallMs?: number;
  /** The most to copy in one request. S3 allows 5 GiB, but copies ranges side by side faster. */
  readonly copyRangeBytes?: number;
}

const KEYS_PER_DELETE = 1000;
const DELETES_AT_ONCE = 3;
const CONFLICT_TRIES = 6;

export class S3Storage implements Storage {
  private readonly pool = new BufferPool();

  constructor(
    private readonly client: S3Client = createS3Client(),
    private readonly tuning: S3Tuning = {},
  ) {}

  async stat(path: string) {
    const address = addressOf(path);
    if (address.Key === '') return undefined;
    const head = await explained('read', path, () => unlessMissing(this.client.send(new HeadObjectCommand(address))));
    if (!head) return undefined;
    return {
      path,
      version: versionOf(head.ETag, head.LastModified),
      // S3 gives "null" while versioning is suspended, and the next upload takes that id over.
      ...(head.VersionId && head.VersionId !== 'null' && { versionId: head.VersionId }),
      bytes: head.ContentLength ?? 0,
      modified: Number(head.LastModified),
      etag: unquoted(head.ETag),
      metadata: head.Metadata ?? {},
    };
  }

  async *list(prefix: string, depth = Number.POSITIVE_INFINITY) {
    const { Bucket, Key: Prefix } = addressOf(prefix);
    // Encoded, because XML cannot carry every character that a key can.
    const request = { Bucket, Prefix, Delimiter: depth === 0 ? '/' : undefined, EncodingType: 'url' as const };
    let ContinuationToken: string | undefined;
    do {
      const command = new ListObjectsV2Command({ ...request, ContinuationToken });
      const page = await explained('list', prefix, () => this.client.send(command));
      for (const { Key = '', ETag, LastModified, Size = 0 } of page.Contents ?? []) {
        const key = page.EncodingType === 'url' ? decodeURIComponent(Key.replaceAll('+', ' ')) : Key;
        // A key that ends with a slash is a console's marker for a folder.
        if (key.endsWith('/') || key.slice(Prefix.length).split('/').length - 1 > depth) continue;
        const version = versionOf(ETag, LastModified);
        yield { path: `s3://${Bucket}/${key}`, version, bytes: Size, modified: Number(LastModified) };
      }
      ContinuationToken = page.NextContinuationToken;
    } while (ContinuationToken);
  }

  read(object: PinnedObject, options: ReadOptions = {}) {
    return readObject(this.client, object, options, this.tuning.stallMs ?? 15_000);
  }

  create(path: string, expectedBytes = 0) {
    return new S3Sink(this.client, this.pool, path, expectedBytes);
  }

  get(path: string) {
    return explained('read', path, async () => {
      const found = await unlessMissing(this.client.send(new GetObjectCommand(addressOf(path))));
      return found?.Body && { text: await found.Body.transformToString(), tag: found.ETag ?? '' };
    });
  }

  putIf(path: string, text: string, tag: string | undefined) {
    const condition = tag === undefined ? { IfNoneMatch: '*' } : { IfMatch: tag };
    const request = { ...addressOf(path), ...condition, Body: text, ContentType: 'application/json' };
    return explained('write', path, async () => {
      for (let tries = 1; ; tries++) {
        try {
          return (await this.client.send(new PutObjectCommand(request))).ETag;
        } catch (error) {
          if (statusOf(error) === 412 || isMissingKey(error)) return undefined;
          // A 409 means that another write was under way, and the SDK does not retry it.
          if (statusOf(error) !== 409 || tries === CONFLICT_TRIES) throw error;
          await sleep(Math.random() * 25 * 2 ** tries);
        }
      }
    });
  }

  async move(move: Move) {
    if (move.resumed && (await this.stat(move.to))?.metadata[ORIGIN_KEY] === originOf(move.from)) return;
    await explained('write', move.to, () =>
      copyObject(this.copying, move).catch((error) => {
        throw isMissingKey(error) ? new ObjectGoneError(move.from) : error;
      }),
    );
  }

  join(path: string, pieces: readonly Piece[]) {
    return explained('write', path, () => joinObjects(this.copying, path, pieces));
  }

  private get copying(): Copying {
    return { client: this.client, storage: this, rangeBytes: this.tuning.copyRangeBytes ?? 256 * 1024 * 1024 };
  }

  async remove(paths: readonly string[]) {
    const batches: { Bucket: string; first: string; Objects: { Key: string }[] }[] = [];
    for (const path of paths) {
      const { Bucket, Key } = addressOf(path);
      const last = batches.at(-1);
      if (last?.Bucket === Bucket && last.Objects.length < KEYS_PER_DELETE) last.Objects.push({ Key });
      else batches.push({ Bucket, first: path, Objects: [{ Key }] });
    }
    await pMap(
      batches,
      ({ Bucket, first, Objects }) =>
        explained('delete', first, async () => {
          const { Errors } = await this.client.send(
            new DeleteObjectsCommand({ Bucket, Delete: { Objects, Quiet: true } }),
          );
          if (Errors?.[0]) throw new Error(`${Errors[0].Message} (${Errors[0].Key})`);
        }),
      { concurrency: DELETES_AT_ONCE },
    );
  }

  async clear(folder: string) {
    const paths: string[] = [];
    for await (const { path } of this.list(`${folder}/`)) paths.push(path);
    await this.remove(paths);
  }
}
