import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { buffer } from 'node:stream/consumers';

const KEPT_BODY_BYTES = 1 << 20;
const DENIED = '<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>';

/** Stands before a server on loopback and keeps each call. Those that `denies` picks get a 403 instead. */
export async function startRecordingProxy(target) {
  const proxy = { calls: [], denies: () => false };
  const server = createServer(async (request, response) => {
    const { method, url: path, headers } = request;
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const call = { method, path, headers, body: body.toString('utf8', 0, KEPT_BODY_BYTES) };
    proxy.calls.push(call);
    if (await proxy.denies(call)) return response.writeHead(403).end(DENIED);
    forward(target, { method, path, headers }, (answer) => {
      call.status = answer.statusCode;
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    })
      .on('error', () => response.destroy())
      .end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(proxy, {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  });
}
