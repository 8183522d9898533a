import * as z from 'zod';
import { MAX_FILES } from '../../columns/batch';

const MIB = 1 << 20;
const limit = z.int().min(1);

export const limits = z.strictObject({
  recordBytes: limit
    .max(256 * MIB)
    .default(16 * MIB)
    .describe('The most bytes in one record or joined value.'),
  columns: limit.default(10_000).describe('The most columns.'),
  parts: limit.default(100_000).describe('The most parts in one run.'),
  inputs: limit.max(MAX_FILES).default(100_000).describe('The most input files in one run.'),
  memoryBytes: limit
    .max(1024 * MIB)
    .default(128 * MIB)
    .describe('What the steps that hold rows back may use between them, before they spill to disk.'),
});

export type Limits = z.output<typeof limits>;
