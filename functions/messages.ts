import * as z from 'zod';
import { type Execution, executionSchema } from '../lib/commit/manifest';
import { STOPPED_STATUSES } from '../lib/job/deployment-contract';
import type { Trigger } from '../lib/run/deployment';

const time = z.iso.datetime({ offset: true }).transform((text) => new Date(text));

const objectCreated = z
  .object({
    'detail-type': z.literal('Object Created'),
    time,
    detail: z.object({
      bucket: z.object({ name: z.string() }),
      object: z.object({ key: z.string(), etag: z.string(), 'version-id': z.string().nullish() }),
    }),
  })
  .transform(
    ({ time, detail: { bucket, object } }): Trigger => ({
      kind: 'upload',
      bucket: bucket.name,
      key: object.key,
      etag: object.etag,
      versionId: object['version-id'] ?? undefined,
      time,
    }),
  );

const tick = z
  .object({ scheduledTime: time })
  .transform(({ scheduledTime }): Trigger => ({ kind: 'schedule', time: scheduledTime }));

const startedBy = z.union([
  z.object({ kind: z.literal('schedule'), time }),
  z.object({
    kind: z.literal('upload'),
    bucket: z.string(),
    key: z.string(),
    etag: z.string(),
    versionId: z.string().optional(),
    time,
  }),
]);

const executionInput = z
  .string()
  .transform((text) => JSON.parse(text))
  .pipe(z.object({ execution: executionSchema, trigger: startedBy }));

export interface Message {
  readonly trigger: Trigger;
  /** The execution that ran this trigger. Only the reaper heeds it: redriven to the worker, the trigger runs again. */
  readonly stopped?: { readonly execution: Execution; readonly status: string };
}

const executionStopped = z
  .object({ detail: z.object({ status: z.enum(STOPPED_STATUSES), input: executionInput }) })
  .transform(
    ({ detail: { status, input } }): Message => ({
      trigger: input.trigger,
      stopped: { execution: input.execution, status },
    }),
  );

const message = z.union([
  z.union([objectCreated, tick]).transform((trigger): Message => ({ trigger })),
  executionStopped,
]);

/** What a message's body says, if it is EventBridge's event for a new object or a stopped execution, or a schedule's tick. */
export function messageIn(body: string): Message | undefined {
  try {
    return message.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}
