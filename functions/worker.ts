// Runs the job for each upload and each tick of its schedule.
import { runTriggered } from '../lib/run/triggered';
import { deployment } from './deployment';
import { queueHandler } from './queue-handler';

export const handler = queueHandler({ run: (trigger, deadline) => runTriggered(deployment, trigger, deadline) });
