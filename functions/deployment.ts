import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import type { RunSummary } from '../lib/commit/summary';
import { asDeployed, EVENT_SOURCE, EVENT_TYPES, PACKED_JOB_FILE, type PackedJob } from '../lib/job/deployment-contract';
import { parseJobFile } from '../lib/job/job-file';
import type { Deployment } from '../lib/run/deployment';
import { openStorage } from '../lib/storage/open-storage';
import { StorageError } from '../lib/storage/storage';
import { environment, SHORT_REQUESTS } from './environment';

const eventBridge = new EventBridgeClient(SHORT_REQUESTS);

async function emit(run: RunSummary): Promise<void> {
  const bus = environment.CATENA_EVENT_BUS;
  const entry = {
    EventBusName: bus,
    Source: EVENT_SOURCE,
    DetailType: run.status === 'failed' ? EVENT_TYPES.failed : EVENT_TYPES.succeeded,
    Resources: [environment.CATENA_DEPLOYMENT],
    Detail: JSON.stringify(run),
  };
  const refusal = await eventBridge.send(new PutEventsCommand({ Entries: [entry] })).then(
    // EventBridge reports a refused entry in a response with status 200.
    ({ Entries }) => Entries?.[0]?.ErrorCode,
    (error: Error) => error.message || error.name,
  );
  if (refusal) throw new StorageError('send an event to the bus', bus, refusal);
}

const packed: PackedJob = JSON.parse(readFileSync(join(environment.LAMBDA_TASK_ROOT, PACKED_JOB_FILE), 'utf8'));

export const deployment: Deployment = {
  jobFile: asDeployed(parseJobFile(packed.text), packed.params, environment.CATENA_DESTINATION),
  root: environment.CATENA_ROOT,
  work: environment.CATENA_WORK,
  storage: openStorage(),
  emit,
};
