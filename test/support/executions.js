import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/**
 * Answers Step Functions' StartExecution and DescribeExecution, which fauxqs and MinIO lack, and keeps each execution's
 * name and input. One is running until a test gives it another `status`.
 */
export async function startExecutionList() {
  const executions = [];
  const server = createServer(async (request, response) => {
    const answer = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/x-amz-json-1.0' }).end(JSON.stringify(body));
    const { name, input, executionArn } = await json(request);
    if (executionArn) {
      const found = executions.find((execution) => executionArn.endsWith(`:${execution.name}`));
      return found
        ? answer(200, { status: found.status ?? 'RUNNING' })
        : answer(400, { __type: 'ExecutionDoesNotExist' });
    }
    const isNew = executions.every((execution) => execution.name !== name);
    if (isNew) executions.push({ name, input });
    answer(isNew ? 200 : 400, isNew ? { executionArn: name } : { __type: 'ExecutionAlreadyExists' });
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
