import fc from 'fast-check';
import { expect, test } from 'vitest';
import { randomCase } from './random-jobs.js';
import { expectSameOutcome } from './same-result.js';

test('any job gives the result of one process, whatever the size of its shards', async () => {
  const seen = { succeeded: 0, failed: 0, rejected: 0, rerun: 0 };
  const same = async (testCase, shardBytes) => {
    const { error, rejects, rounds } = await expectSameOutcome(testCase, { shardBytes });
    seen[error ? 'failed' : 'succeeded']++;
    if (rejects.length > 0) seen.rejected++;
    if (rounds.filter(({ kind }) => kind === 'shard').length > 2) seen.rerun++;
  };
  await fc.assert(fc.asyncProperty(randomCase, fc.integer({ min: 40, max: 400 }), same), { seed: 6, numRuns: 40 });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(2);
});
