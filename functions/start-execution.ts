import { ExecutionAlreadyExists, SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import type { Execution } from '../lib/commit/manifest';
import type { Trigger } from '../lib/run/deployment';
import { SHORT_REQUESTS } from './environment';

const client = new SFNClient(SHORT_REQUESTS);

/** The input includes the trigger, so that a stopped execution's event can be redriven to the worker. */
export async function startExecution(stateMachineArn: string, execution: Execution, trigger: Trigger): Promise<void> {
  const input = JSON.stringify({ execution, trigger });
  await client.send(new StartExecutionCommand({ stateMachineArn, name: execution.name, input })).catch((error) => {
    if (!(error instanceof ExecutionAlreadyExists)) throw error;
  });
}
