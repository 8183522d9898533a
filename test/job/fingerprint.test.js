import { afterEach, expect, test } from 'vitest';
import * as z from 'zod';
import { fingerprintOf } from '../../lib/job/fingerprint';
import { STEPS } from '../../lib/steps/index';
import { jobOf } from '../support/run-job.js';

const released = STEPS.mergeColumns.options;
afterEach(() => {
  STEPS.mergeColumns.options = released;
});

const MERGE = { target: 'c', columns: ['a', 'b'] };
const job = jobOf({
  name: 'test',
  inputs: { main: { path: 'in.csv' } },
  steps: [{ mergeColumns: MERGE }],
  output: { path: 'out' },
});

/** Of the job as a release whose step has this schema would read it. */
function fingerprintWith(schema, options) {
  STEPS.mergeColumns.options = schema;
  const steps = [{ ...job.steps[0], options: schema.parse({ ...MERGE, ...options }) }];
  return JSON.stringify(fingerprintOf({ ...job, steps }));
}

test('a new option changes the fingerprint only of a job that uses it', () => {
  const before = fingerprintWith(released);
  const later = released.extend({
    trim: z.boolean().default(false),
    style: z.strictObject({ width: z.int().default(3) }).prefault({}),
  });
  expect(fingerprintWith(later)).toBe(before);
  expect(fingerprintWith(later, { trim: false })).toBe(before);
  const used = [{ trim: true }, { style: { width: 4 } }].map((options) => fingerprintWith(later, options));
  expect(new Set([before, ...used]).size).toBe(3);
});
