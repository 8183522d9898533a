import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shardBytesFor } from '../../lib/fan-out/sizing';
import { fansOut } from '../../lib/fan-out/splitting';
import { combineCrc32 } from '../../lib/storage/crc32';
import { jobOf } from '../support/run-job.js';

const GIB = 2 ** 30;
const CAPACITY = { thresholdBytes: 3 * GIB, functionBytes: 60 * GIB, diskBytes: 10 * GIB };
const SORT = { sort: { by: ['id'] } };
const SORTED_GROUPS = { concatRows: { by: ['id'], sorted: true, count: 'rows' } };

const files = (path, gibibytes, count = 1) =>
  Array(count).fill({ name: 'main', path, version: '1', bytes: gibibytes * GIB });
const jobWith = ({ input, steps = [] } = {}) =>
  jobOf({ name: 'test', inputs: { main: { path: '*', ...input } }, steps, output: { path: 'out' } });

test.each([
  ['a small file', files('a.csv', 1), {}, false],
  ['a large file', files('a.csv', 500), { steps: [SORTED_GROUPS] }, true],
  ['50,000 tiny files', files('a.csv', 1e-6, 50_000), {}, true],
  ['many gzip files', files('a.csv.gz', 1, 100), {}, true],
  ['many files that are each sorted', files('a.csv', 1, 100), { input: { steps: [SORT] } }, true],
  ['one gzip file that a function can finish', files('a.csv.gz', 5), {}, false],
  ['a sort that fits the disk', files('a.csv', 8), { steps: [SORT] }, false],
  [
    'a sort of what a filter leaves',
    files('a.csv', 20),
    { steps: [{ filter: { field: 'id', equals: '1' } }, SORT] },
    false,
  ],
])('%s fans out, or stays in one function', (_, inputs, job, expected) => {
  expect(fansOut(jobWith(job), inputs, CAPACITY)).toBe(expected);
});

test.each([
  [files('a.csv.gz', 50), {}, 'a.csv.gz: about 200.0 GiB of text cannot be divided, since a gzip file'],
  [files('a.csv', 100), { input: { encoding: 'latin1' } }, 'only UTF-8 text is read in ranges'],
  [files('a.csv', 6, 2), { steps: [SORT] }, "sort needs all rows in one place, and one function's disk holds 10.0 GiB"],
  [files('a.csv', 12), { steps: [{ concatRows: { by: ['id'], count: 'rows' } }] }, 'unless it has by and sorted: true'],
  [files('a.csv', 100), { steps: [SORTED_GROUPS, SORTED_GROUPS] }, 'the groups of only one concatRows'],
])('what can neither be divided nor finish is refused with the reason (%#)', (inputs, job, reason) => {
  expect(() => fansOut(jobWith(job), inputs, CAPACITY)).toThrow(reason);
});

test('shards are 64 MiB until there would be more than 4,000 of them', () => {
  const mebibytes = (gibibytes) => Math.round(shardBytesFor(jobWith(), files('a.csv', gibibytes), CAPACITY) / 2 ** 20);
  expect([10, 100, 1000].map(mebibytes)).toEqual([64, 64, 256]);
});

test('the checksums of two pieces combine into that of both, past 4 GiB too', () => {
  const combines = (a, b) => combineCrc32(crc32(a), crc32(b), b.length) === crc32(Buffer.concat([a, b]));
  fc.assert(fc.property(fc.uint8Array(), fc.uint8Array({ size: 'large' }), combines), { seed: 6 });
  // 2 GiB of zeros, and then 4 GiB, whose checksum is that of one zero.
  const half = 0x4dbdf21c;
  expect(combineCrc32(half, half, 2 * GIB)).toBe(0xd202ef8d);
  expect(combineCrc32(crc32('a'), 0xd202ef8d, 4 * GIB)).toBe(crc32('a\0'));
});
