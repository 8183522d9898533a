import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planParts } from '../../lib/storage/s3-parts';
import { bytesIn } from '../../lib/storage/storage';

const MIB = 1 << 20;

function expectWithinLimits(sizes) {
  let end = 0;
  const pieces = sizes.map((bytes) => {
    end += bytes;
    return { object: {}, range: { start: end - bytes, end } };
  });
  const parts = planParts(pieces, 256 * MIB).map((part) => [part].flat());
  const bytes = parts.map((part) => part.reduce((sum, piece) => sum + bytesIn(piece), 0));
  expect(parts.length).toBeLessThanOrEqual(10_000);
  expect(bytes.filter((size, index) => size > 5120 * MIB || (size < 5 * MIB && index < parts.length - 1))).toEqual([]);
  const ranges = parts.flat().map(({ range }) => range);
  expect([0, ...ranges.map((range) => range.end)]).toEqual([...ranges.map((range) => range.start), end]);
}

test("pieces of any size become parts within S3's limits, with every byte in order", () => {
  const size = fc.oneof(
    ...[100, 12 * MIB, 8000 * MIB].map((max) => fc.double({ min: 0, max, noNaN: true }).map(Math.round)),
  );
  fc.assert(fc.property(fc.array(size), expectWithinLimits), { seed: 6 });
  expectWithinLimits(Array(30_000).fill(6 * MIB));
});
