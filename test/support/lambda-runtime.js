// The process that stands in for a Lambda environment: it loads one handler and calls it for each message it is sent.
import { randomUUID } from 'node:crypto';
import { pathToFileURL } from 'node:url';

// Lambda sends both streams to one log.
Object.defineProperty(process, 'stderr', { value: process.stdout });

const { handler } = await import(pathToFileURL(process.argv[2]));

process.on('message', async ({ event, timeoutMs }) => {
  const deadline = Date.now() + timeoutMs;
  const context = { awsRequestId: randomUUID(), getRemainingTimeInMillis: () => deadline - Date.now() };
  const answer = await handler(event, context).then(
    (result) => ({ result }),
    (error) => ({ error: error.stack }),
  );
  // On the same stream as the logs, so that it arrives after them.
  console.log(JSON.stringify({ answer }));
});
