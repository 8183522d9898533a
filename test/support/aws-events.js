// Events as AWS delivers them to the handlers.
import { randomUUID } from 'node:crypto';

/** What EventBridge sends for a new object. `etag` and `versionId` are as PutObject answered them. */
export function objectCreated({ bucket, key, etag, versionId, time = new Date() }) {
  return {
    version: '0',
    id: randomUUID(),
    'detail-type': 'Object Created',
    source: 'aws.s3',
    time: time.toISOString().replace(/\.\d+/, ''),
    resources: [`arn:aws:s3:::${bucket}`],
    detail: {
      version: '0',
      bucket: { name: bucket },
      object: { key, etag: etag.replaceAll('"', ''), 'version-id': versionId },
      reason: 'PutObject',
    },
  };
}

/** What EventBridge sends when an execution ends in this `status`. */
export function executionStopped({ name, input }, status) {
  return {
    'detail-type': 'Step Functions Execution Status Change',
    source: 'aws.states',
    detail: { name, status, input },
  };
}

/** What Lambda makes of messages as ReceiveMessage answers them. */
export function sqsEvent(messages) {
  return {
    Records: messages.map(({ MessageId, ReceiptHandle, Body, Attributes }) => ({
      eventSource: 'aws:sqs',
      messageId: MessageId,
      receiptHandle: ReceiptHandle,
      body: Body,
      attributes: Attributes,
    })),
  };
}
