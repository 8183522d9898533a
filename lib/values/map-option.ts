import * as z from 'zod';

const isPlainObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Map);

/**
 * A map whose keys the user chooses, parsed to its `[key, value]` entries.
 * An object would not do: it moves a key such as `2` to the front, and loses `__proto__`.
 */
export const mapOption = <Value extends z.ZodType>(key: z.ZodString, value: Value) =>
  z
    .preprocess((given) => (isPlainObject(given) ? new Map(Object.entries(given)) : given), z.map(key, value))
    .transform((map) => [...map]);
