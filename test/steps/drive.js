// Drives one step over rows of canonical values, cut into batches at will, with spill files in memory.
import fc from 'fast-check';
import { Batch, writeOrigin } from '../../lib/columns/batch';
import { DataError } from '../../lib/columns/errors';
import { Vector } from '../../lib/columns/vector';
import { Heap } from '../../lib/kernels/heap';
import { TYPES, valuesOf } from '../support/ordering.js';

// Shared, so that a step meets recycled memory that is not zeroed.
const heap = new Heap();

function memoryFile(spills) {
  const chunks = [];
  let whole;
  spills.made++;
  spills.open++;
  return {
    append: (bytes) => chunks.push(Buffer.from(bytes)),
    read(into, position) {
      whole ??= Buffer.concat(chunks);
      return whole.copy(into, 0, position);
    },
    discard: () => spills.open--,
  };
}

function batchOf(columns, rows, firstLine) {
  const vectors = columns.map((_, column) => Vector.build(heap, rows.length, (row) => rows[row][column]));
  const origins = heap.scratch(rows.length * 8);
  for (let row = 0; row < rows.length; row++) writeOrigin(heap, origins, row, { file: 3, line: firstLine + row });
  const records = Vector.build(heap, rows.length, (row) => `record ${firstLine + row}`);
  return new Batch(heap, rows.length, vectors, origins, records);
}

function cellValue(vector, row, type) {
  if (vector.isNull(row)) return null;
  return type === 'date' ? vector.instant(row) : vector.text(row);
}

/** Input rows are on lines 1, 2 and so on. `cuts` are the sizes of the batches, taken in turn. */
export function drive(step, options, columns, rows, { cuts = [1000], ...limits } = {}) {
  const planned = step.plan(step.options.parse(options), columns);
  const spills = { made: 0, open: 0 };
  const result = { columns: planned.columns, rows: [], lines: [], records: [], sizes: [], rejected: [], filtered: 0 };
  const context = {
    heap,
    recordBytes: 16 << 20,
    memoryBytes: 16 << 20,
    ...limits,
    createSpillFile: () => memoryFile(spills),
    countFiltered: (count) => (result.filtered += count),
    failure: (batch, row, { code, reason, column }) =>
      new DataError(code, reason, { line: batch.origin(row).line, column }),
    dropBadRows(batch, { byRow }, kept = batch) {
      result.rejected.push(...[...byRow.keys()].map((row) => batch.origin(row).line));
      return kept.where((row) => !byRow.has(row));
    },
  };
  const operator = planned.start(context);
  const push = (whole) => {
    const batch = planned.prepare?.(whole, context) ?? whole;
    return batch.rows > 0 ? operator.push(batch) : [];
  };
  const collect = (yieldBatches) => {
    const mark = heap.mark();
    for (const batch of yieldBatches()) {
      result.sizes.push(batch.vectors.reduce((sum, vector) => sum + vector.byteBound, 0));
      for (let row = 0; row < batch.rows; row++) {
        result.rows.push(planned.columns.map(({ type }, column) => cellValue(batch.vector(column), row, type)));
        result.lines.push(batch.origin(row).line);
        result.records.push(batch.records?.text(row));
      }
    }
    heap.rewind(mark);
  };
  try {
    for (let from = 0, turn = 0; from < rows.length; turn++) {
      const some = rows.slice(from, from + cuts[turn % cuts.length]);
      collect(() => push(batchOf(columns, some, from + 1)));
      from += some.length;
    }
    collect(() => operator.end());
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    result.failure = error.message;
  }
  return { ...result, spills };
}

export const strings = (...names) => names.map((name) => ({ name, type: 'string' }));

const longText = fc.integer({ min: 250, max: 1500 }).map((length) => 'x'.repeat(length));

/** Columns `c0`, `c1`, … of random types, and rows drawn from few enough values that keys repeat. */
export const tables = (width) =>
  fc.array(fc.constantFrom(...TYPES, 'string', 'string'), { minLength: width, maxLength: width }).chain((types) => {
    const values = (type) =>
      type === 'string' ? fc.oneof(...Array(9).fill(valuesOf(type)), longText) : valuesOf(type);
    const pools = fc.tuple(
      ...types.map((type) => fc.array(values(type), { minLength: 1, maxLength: 40, size: 'max' })),
    );
    const picks = fc.array(fc.tuple(...types.map(() => fc.nat(999))), { maxLength: 150, size: 'max' });
    return fc.tuple(pools, picks).map(([pools, picks]) => ({
      columns: types.map((type, index) => ({ name: `c${index}`, type })),
      rows: picks.map((pick) => pools.map((pool, column) => pool[pick[column] % pool.length])),
    }));
  });

export const conditions = fc.record({
  cuts: fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 200 })), { minLength: 1 }),
  memoryBytes: fc.constantFrom(1, 2000, 5000, 20_000, 1 << 20),
});

/** The same pseudo-random whole numbers below `limit` on every run. */
export function randomNumbers(seed) {
  let state = seed;
  return (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
}
