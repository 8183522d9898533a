import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** Answers EventBridge's PutEvents, which fauxqs lacks, and keeps the entries. While `refusing`, it fails each one. */
export async function startEventBus() {
  const bus = { events: [], refusing: false };
  const server = createServer(async (request, response) => {
    const { Entries } = await json(request);
    if (!bus.refusing) bus.events.push(...Entries.map((entry) => ({ ...entry, Detail: JSON.parse(entry.Detail) })));
    const answers = Entries.map(() => (bus.refusing ? { ErrorCode: 'ThrottlingException' } : { EventId: 'id' }));
    response.setHeader('content-type', 'application/x-amz-json-1.1');
    response.end(JSON.stringify({ FailedEntryCount: bus.refusing ? Entries.length : 0, Entries: answers }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(bus, {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  });
}
