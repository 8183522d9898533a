import { ChangeMessageVisibilityCommand, SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import type { Context, SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import type { Outcome } from '../lib/run/deployment';
import { environment, SHORT_REQUESTS } from './environment';
import { type Message, messageIn } from './messages';
import { logger, reportFault, reportOutcome } from './telemetry';

/** Kept back from a run, to hand its message back in. */
const RESERVE_MS = 3000;
const FIRST_RETRY_SECONDS = 30;
const LONGEST_RETRY_SECONDS = 900;
/** SQS hides a message for at most 12 hours from its receipt. */
const LONGEST_WAIT_SECONDS = 11 * 3600;

const sqs = new SQSClient({ ...SHORT_REQUESTS, useQueueUrlAsEndpoint: false });

export interface MessageHandling {
  readonly run: (message: Message, deadline: Date) => Promise<Outcome>;
  /** Whether the message is kept as a dead letter, as one that holds no trigger always is. */
  readonly keeps?: (outcome: Outcome) => boolean;
}

const backoffSeconds = ({ attributes }: SQSRecord): number =>
  Math.min(FIRST_RETRY_SECONDS * 2 ** (Number(attributes.ApproximateReceiveCount) - 1), LONGEST_RETRY_SECONDS);

const secondsUntil = (time: Date): number =>
  Math.min(Math.max(Math.ceil((time.getTime() - Date.now()) / 1000), 1), LONGEST_WAIT_SECONDS);

/** Gives the seconds after which the message must come back, if it must. */
async function handle(record: SQSRecord, deadline: Date, handling: MessageHandling): Promise<number | undefined> {
  const message = messageIn(record.body);
  logger.appendKeys({ trigger: message?.trigger });
  try {
    const outcome = message && (await handling.run(message, deadline));
    if (outcome) reportOutcome(outcome);
    else logger.error('The message is neither an "Object Created" event nor a tick with a scheduledTime');
    if (outcome?.kind === 'busy') return secondsUntil(outcome.until);
    if (outcome?.kind === 'gaveUp') return 1;
    if (!outcome || handling.keeps?.(outcome)) {
      await sqs.send(new SendMessageCommand({ QueueUrl: environment.CATENA_DEAD_LETTERS, MessageBody: record.body }));
      logger.warn('The message is now in the dead-letter queue');
    }
    return undefined;
  } catch (error) {
    reportFault('A fault stopped the attempt; the message will come back', error);
    return backoffSeconds(record);
  }
}

/** Left alone, a message would stay hidden for six times the function's timeout. */
async function comeBackIn(seconds: number, { receiptHandle }: SQSRecord): Promise<void> {
  const request = { QueueUrl: environment.CATENA_QUEUE, ReceiptHandle: receiptHandle, VisibilityTimeout: seconds };
  await sqs
    .send(new ChangeMessageVisibilityCommand(request))
    .catch((error) => reportFault("The message will come back only after the queue's visibility timeout", error));
}

/** Takes a batch's messages in turn, since each may need all the memory, and reports those that must come back. */
export const queueHandler =
  (handling: MessageHandling) =>
  async ({ Records }: SQSEvent, context: Context): Promise<SQSBatchResponse> => {
    const deadline = new Date(Date.now() + context.getRemainingTimeInMillis() - RESERVE_MS);
    const batchItemFailures = [];
    for (const record of Records) {
      logger.resetKeys();
      logger.appendKeys({ requestId: context.awsRequestId, messageId: record.messageId });
      const seconds = deadline > new Date() ? await handle(record, deadline, handling) : 1;
      if (seconds === undefined) continue;
      await comeBackIn(seconds, record);
      batchItemFailures.push({ itemIdentifier: record.messageId });
    }
    return { batchItemFailures };
  };
