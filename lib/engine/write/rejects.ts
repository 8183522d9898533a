import { Batch, writeOrigin } from '../../columns/batch';
import { CELL_BYTES, Vector } from '../../columns/vector';
import type { SpillContext } from '../../steps/spill/run-file';
import { Sorter } from '../../steps/spill/sorter';
import type { ByteSink } from '../../storage/storage';
import { encodeKeys } from '../../values/keys';
import { join } from '../../values/text/join';
import { type BadRow, errorAt } from '../bad-rows';
import { bytesOf } from './rendered-rows';

/** Rejects are few as a rule, and should not take memory from the steps. */
const MEMORY_BYTES = 8 << 20;

/** The rejects file. A step that holds rows back finds its bad rows late, so they are sorted into input order. */
export class Rejects {
  count = 0;
  private readonly sorter: Sorter;

  constructor(
    private readonly context: SpillContext,
    private readonly maxRejects: number,
  ) {
    this.sorter = new Sorter({ ...context, memoryBytes: Math.min(context.memoryBytes, MEMORY_BYTES) });
  }

  add(row: BadRow): void {
    if (this.count === this.maxRejects) {
      throw errorAt(row, ` (this is bad row ${this.count + 1}, and maxRejects is ${this.maxRejects})`);
    }
    this.count++;
    const { heap } = this.context;
    const mark = heap.mark();
    const { path, line, column = null, reason, record } = row;
    const text = Vector.repeat(heap, 1, `${JSON.stringify({ path, line, column, reason, record })}\n`);
    const keys = encodeKeys(
      [row.file, line].map((part) => ({ vector: Vector.repeat(heap, 1, String(part)), type: 'integer' })),
    );
    const origins = heap.scratch(CELL_BYTES);
    writeOrigin(heap, origins, 0, row);
    this.sorter.add(keys, new Batch(heap, 1, [text], origins));
    heap.rewind(mark);
  }

  async writeTo(sink: ByteSink): Promise<void> {
    try {
      for (const { batch } of this.sorter.drain()) {
        await sink.write(bytesOf(join(batch.heap, batch.rows, batch.vectors, { separator: '' })));
      }
      await sink.close();
    } catch (error) {
      await sink.abort();
      throw error;
    }
  }
}
