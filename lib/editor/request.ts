// Validates requests, since any site that the user has open can send one to a loopback port.
import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type * as z from 'zod';
import { MAX_FILE_BYTES } from '../job/yaml/tree';

export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const tooLarge = () => new HttpError(413, 'a job file is at most 1 MiB');

/** Leaves room for JSON's escapes. */
const MAX_BODY_BYTES = 3 * MAX_FILE_BYTES;

/** The route, such as `PUT /job`. Throws unless the request comes from the editor's own page. */
export function routeOf({ method, url = '', headers, socket }: IncomingMessage, token: string): string {
  const { host, origin } = headers;
  const ownHost = ['127.0.0.1', 'localhost'].some((name) => host === `${name}:${socket.localPort}`);
  const ownOrigin = origin === undefined ? method === 'GET' : origin === `http://${host}`;
  const expected = Buffer.from(`/${token}/`);
  const given = Buffer.from(url).subarray(0, expected.length);
  if (!ownHost || !ownOrigin || given.length !== expected.length || !timingSafeEqual(given, expected)) {
    throw new HttpError(403, 'open the address that catena edit printed');
  }
  return `${method} /${url.slice(expected.length)}`;
}

export async function bodyOf<T>(request: IncomingMessage, schema: z.ZodType<T>): Promise<T> {
  const length = request.headers['content-length'];
  if (length === undefined) throw new HttpError(411, 'the request must state its length');
  if (Number(length) > MAX_BODY_BYTES) throw tooLarge();
  const body = await text(request);
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    throw new HttpError(400, 'the request is not one that the page sends');
  }
}
