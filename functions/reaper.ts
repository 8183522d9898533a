// Ends the run of a message that has used up its attempts, or of an execution that stopped, and keeps the message for a redrive.
import type { Outcome } from '../lib/run/deployment';
import { abandon } from '../lib/run/execution';
import { reap } from '../lib/run/triggered';
import { deployment } from './deployment';
import { queueHandler } from './queue-handler';

const succeeded = (outcome: Outcome): boolean => 'run' in outcome && outcome.run.status === 'succeeded';

export const handler = queueHandler({
  run: ({ trigger, stopped }, deadline) =>
    stopped
      ? abandon(deployment, stopped.execution, `ended as ${stopped.status}`, deadline)
      : reap(deployment, trigger, deadline),
  keeps: (outcome) => !succeeded(outcome),
});
