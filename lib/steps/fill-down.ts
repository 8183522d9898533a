import * as z from 'zod';
import { type Batch, slicesFor } from '../columns/batch';
import { BARE_JSON, Vector } from '../columns/vector';
import type { Address, Heap } from '../kernels/heap';
import { AdjacentKeys } from '../values/keys';
import { fieldEntry, oneOrMore } from '../values/options/format-options';
import { groupKeys } from './groups/layout';
import { anyNumberOf, findColumnLists, type KeyColumn, namesIn } from './key-columns';
import { defineStep, type StreamPosition, streamStart } from './step';

const options = z.strictObject({
  fields: oneOrMore(fieldEntry({})).describe('The columns in which a null takes the last value above it.'),
  by: anyNumberOf(fieldEntry({})).describe('It starts afresh whenever these keys change.'),
});

/** A value as a `Carry` holds it: its marks, and then its bytes in Base64. */
function carried(vector: Vector, row: number): string | null {
  if (vector.isNull(row)) return null;
  const start = vector.start(row);
  return (
    Number((vector.markedLength(row) & BARE_JSON) !== 0) +
    vector.heap.bytes.toString('base64', start, start + vector.length(row))
  );
}

function cellOf(heap: Heap, value: string | null): Address {
  const bytes = Buffer.from(value?.slice(1) ?? '', 'base64');
  const start = heap.scratch(bytes.length);
  heap.bytes.set(bytes, start);
  return heap.scratchWords([start, bytes.length | (value?.startsWith('1') ? BARE_JSON : 0)]);
}

/** `batch` has rows of one file. */
function fill(
  batch: Batch,
  fields: readonly KeyColumn[],
  by: readonly KeyColumn[],
  position: StreamPosition,
  isFirst: boolean,
): Batch {
  const { heap, rows } = batch;
  const keys = groupKeys({ by }, batch);
  const { carry } = position;
  const goesOn = carry?.key === carried(keys, 0) && position.last.file === batch.origin(0).file;
  const adjacent = new AdjacentKeys(heap);
  const { starts, count } = adjacent.changes(keys);
  adjacent.release();
  const groups = heap.scratch(rows * 4);
  heap.kernels.numberGroups(starts + 4, count - 1, rows, groups);

  const vectors = [...batch.vectors];
  const values = fields.map(({ index }, field) => {
    const [above, filled] = [cellOf(heap, (goesOn && carry?.values[field]) || null), Vector.allocate(heap, rows)];
    heap.kernels.fillDown(batch.vector(index).cells, groups, rows, above, filled.cells);
    vectors[index] = filled;
    return carried(filled, rows - 1);
  });
  const restarted = count > 1 || (!isFirst && (!goesOn || carry?.restarted));
  position.carry = { key: carried(keys, rows - 1) as string, values, restarted };
  position.last = batch.origin(rows - 1);
  position.rows += rows;
  return batch.with(vectors);
}

export const fillDown = defineStep({
  summary:
    'Gives each null the last value above it, as in a report that names a group only once. Each file starts afresh.',
  options,
  example: { fields: ['region', 'manager'] },
  reads: ({ fields, by }) => namesIn(fields, by),
  distribution: () => ({ kind: 'numbered' }),
  plan(settings, columns) {
    const { fields, by } = findColumnLists(settings, ['fields', 'by'], columns);
    return {
      columns,
      start(context) {
        const position = context.shard?.position ?? streamStart();
        const rowsBefore = position.rows;
        return {
          *push(batch) {
            const { heap, rows, origins } = batch;
            for (let from = 0, to = 0; from < rows; from = to) {
              to = heap.kernels.findNextFile(origins, from, rows);
              const mark = heap.mark();
              const filled = fill(batch.slice(from, to), fields, by, position, position.rows === rowsBefore);
              // Many rows may now share one long value.
              const bytes = fields.reduce((sum, { index }) => sum + filled.vector(index).byteBound, 0);
              yield* slicesFor(filled, bytes / filled.rows);
              heap.rewind(mark);
            }
          },
          end: () => [],
        };
      },
    };
  },
});
