import * as z from 'zod';
import type { Trigger } from '../lib/run/deployment';

const time = z.iso.datetime({ offset: true }).transform((text) => new Date(text));

const newObject = z.object({ key: z.string(), 'version-id': z.string().nullish() });

const objectCreated = z
  .object({
    'detail-type': z.literal('Object Created'),
    time,
    detail: z.object({
      bucket: z.object({ name: z.string() }),
      // AWS writes `etag`, and moto `eTag`.
      object: z.union([newObject.extend({ etag: z.string() }), newObject.extend({ eTag: z.string() })]),
    }),
  })
  .transform(
    ({ time, detail: { bucket, object } }): Trigger => ({
      kind: 'upload',
      bucket: bucket.name,
      key: object.key,
      etag: 'etag' in object ? object.etag : object.eTag,
      versionId: object['version-id'] ?? undefined,
      time,
    }),
  );

const tick = z
  .object({ scheduledTime: time })
  .transform(({ scheduledTime }): Trigger => ({ kind: 'schedule', time: scheduledTime }));

const message = z.union([objectCreated, tick]);

/** The trigger in a message's body, if it is EventBridge's event for a new object or a schedule's tick. */
export function triggerIn(body: string): Trigger | undefined {
  try {
    return message.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}
