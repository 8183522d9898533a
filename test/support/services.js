// MinIO and moto, each on a free port. Both have the shape of `startS3`'s server, and point this process at themselves.
// Under `npm run test:localstack`, LocalStack stands in for either.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { S3Client } from '@aws-sdk/client-s3';
import { freePort, startServer } from './programs.js';
import { newBucket } from './s3.js';

const LOCALSTACK = process.env.CATENA_LOCALSTACK;

function connect(endpoint, stopServer) {
  process.env.AWS_ENDPOINT_URL = endpoint;
  // moto answers a multipart object with a checksum that does not match it.
  const client = new S3Client({ endpoint, forcePathStyle: true, responseChecksumValidation: 'WHEN_REQUIRED' });
  return {
    endpoint,
    client,
    bucket: () => newBucket(client),
    async stop() {
      client.destroy();
      await stopServer?.();
    },
  };
}

export async function startMinio() {
  if (LOCALSTACK) return connect(LOCALSTACK);
  const folder = mkdtempSync(join(tmpdir(), 'catena-minio-'));
  const address = `127.0.0.1:${await freePort()}`;
  const args = ['--address', address, '--console-address', `127.0.0.1:${await freePort()}`, '--quiet'];
  const stop = await startServer(
    'minio',
    ['server', join(folder, 'data'), '--certs-dir', join(folder, 'certs'), ...args],
    {
      readyUrl: `http://${address}/minio/health/cluster`,
      env: {
        MINIO_ROOT_USER: process.env.AWS_ACCESS_KEY_ID,
        MINIO_ROOT_PASSWORD: process.env.AWS_SECRET_ACCESS_KEY,
        MINIO_UPDATE: 'off',
        MINIO_BROWSER: 'off',
        MINIO_CALLHOME_ENABLE: 'off',
      },
    },
  );
  return connect(`http://${address}`, async () => {
    await stop();
    rmSync(folder, { recursive: true });
  });
}

/** moto's state machines send their calls to `ownCallsPort`. */
export async function startMoto(ownCallsPort) {
  if (LOCALSTACK) return connect(LOCALSTACK);
  const port = await freePort();
  const endpoint = `http://127.0.0.1:${port}`;
  const stop = await startServer('moto_server', ['-H', '127.0.0.1', '-p', String(port)], {
    readyUrl: `${endpoint}/moto-api/`,
    // Its own calls go to these, and so stay with it.
    env: { MOTO_PORT: String(ownCallsPort ?? port), DOCKER_HOST: `tcp://127.0.0.1:${port}` },
  });
  return connect(endpoint, stop);
}
