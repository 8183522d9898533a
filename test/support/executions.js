import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** Answers Step Functions' StartExecution, which fauxqs and MinIO lack, and keeps each execution's name and input. */
export async function startExecutionList() {
  const executions = [];
  const server = createServer(async (request, response) => {
    const { name, input } = await json(request);
    const isNew = executions.every((execution) => execution.name !== name);
    if (isNew) executions.push({ name, input });
    response.writeHead(isNew ? 200 : 400, { 'content-type': 'application/x-amz-json-1.0' });
    response.end(JSON.stringify(isNew ? { executionArn: name } : { __type: 'ExecutionAlreadyExists' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    executions,
    endpoint: `http://127.0.0.1:${server.address().port}`,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
