import type { Address, Heap } from '../../kernels/heap';
import type { SpillFile } from '../step';
import type { RecordList } from './run-buffer';

/** A stretch of a spill file that holds records in key order. */
export interface Run {
  readonly start: number;
  readonly end: number;
  /** The memory to read it through, which holds its largest record. */
  readonly bufferBytes: number;
}

/** A cursor of the merge kernel. */
const CURSOR_BYTES = 16;
const AT = 0;
const END = 1;

const MAX_RECORDS = 16384;

export const bufferBytesOf = (runs: readonly Run[]): number => runs.reduce((sum, run) => sum + run.bufferBytes, 0);

class RunReader {
  private position: number;

  constructor(
    private readonly heap: Heap,
    private readonly file: SpillFile,
    private readonly run: Run,
    private readonly buffer: Address,
    private readonly cursor: Address,
  ) {
    this.position = run.start;
    heap.setWord(cursor, AT, buffer);
    heap.setWord(cursor, END, buffer);
  }

  /** Reads on from the first record that the merge has not taken. */
  refill(): void {
    const { heap, buffer, cursor, run } = this;
    const start = this.position - (heap.word(cursor, END) - heap.word(cursor, AT));
    const bytes = Math.min(run.bufferBytes, run.end - start);
    if (this.file.read(heap.bytes.subarray(buffer, buffer + bytes), start) < bytes) {
      throw new Error('a temporary file of sorted rows has been cut short');
    }
    this.position = start + bytes;
    heap.setWord(cursor, AT, bytes > 0 ? buffer : 0);
    heap.setWord(cursor, END, buffer + bytes);
  }
}

/** The records of all the runs in key order. Each list is valid until the next; `space` holds the runs' buffers. */
export function* mergeRuns(heap: Heap, file: SpillFile, runs: readonly Run[], space: Address): Generator<RecordList> {
  const mark = heap.mark();
  const cursors = heap.scratch(runs.length * CURSOR_BYTES);
  const tree = heap.scratch(runs.length * 4);
  const table = heap.scratch(MAX_RECORDS * 4);
  let buffer = space;
  const readers = runs.map((run, index) => {
    const reader = new RunReader(heap, file, run, buffer, cursors + index * CURSOR_BYTES);
    buffer += run.bufferBytes;
    reader.refill();
    return reader;
  });
  heap.kernels.startMerge(cursors, runs.length, tree);
  for (;;) {
    const count = heap.kernels.mergeRecords(cursors, runs.length, tree, table, MAX_RECORDS);
    if (count === 0) break;
    const emptied = readers[heap.result(0)];
    yield { table, count };
    emptied?.refill();
  }
  heap.rewind(mark);
}
