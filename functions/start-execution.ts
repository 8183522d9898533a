import { ExecutionAlreadyExists, SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import type { Execution } from '../lib/commit/manifest';
import type { Trigger } from '../lib/run/deployment';
import { SHORT_REQUESTS } from './environment';

const client = new SFNClient(SHORT_REQUESTS);

/** The trigger goes along, so that the event of an execution that stops can be redriven as the trigger itself. */
export async function startExecution(stateMachineArn: string, execution: Execution, trigger: Trigger): Promise<void> {
  const input = JSON.stringify({ execution, trigger });
  await client.send(new StartExecutionCommand({ stateMachineArn, name: execution.name, input })).catch((error) => {
    if (!(error instanceof ExecutionAlreadyExists)) throw error;
  });
}
