import { crc32, gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { runJob } from '../support/run-job.js';
import { runShards } from '../support/run-shards.js';

function essence({ error, rejects, stored, written, rows, inputRows, tableRows, warnings, columns }, { output }) {
  // How far a failed run came depends on where its batches ended.
  if (error) return { error, rejects };
  const facts = { rejects, rows, inputRows, tableRows, warnings, columns };
  if (output?.compression !== 'gzip')
    return { ...facts, written, parts: stored.map((part) => part.toString('latin1')) };
  return {
    ...facts,
    written: written.map((part) => part.rows),
    parts: stored.map((part) => gunzipSync(part).toString('latin1')),
  };
}

/** Runs the case in shards and in one process, and gives the sharded result once it is seen to be the same. */
export async function expectSameResult(testCase, options) {
  const sharded = await expectSameOutcome(testCase, options);
  expect(sharded.error).toBeUndefined();
  return sharded;
}

/** As above, for a case that may fail. */
export async function expectSameOutcome(testCase, options) {
  const sharded = await runShards(testCase, options);
  expect(essence(sharded, testCase)).toEqual(essence(await runJob(testCase), testCase));
  expect(sharded.written.map(({ bytes, crc32 }) => [bytes, Number.parseInt(crc32, 16)])).toEqual(
    sharded.stored.map((part) => [part.length, crc32(part)]),
  );
  return sharded;
}
