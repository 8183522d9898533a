// Any line may bring a new key, so finding the columns takes a pass over the whole file.
import { DataError } from '../../columns/errors';
import { Heap } from '../../kernels/heap';
import type { InspectContext, ReadOptions, Span } from '../input-format';
import type { Source } from '../source';
import type { BodyStart } from '../text/head';
import { readRecords, WHOLE_LINES } from '../text/records';
import { KeyTable } from './key-table';
import { ScannedObjects } from './objects';

type SearchContext = InspectContext & { readonly span?: Span };

const BATCH_BYTES = 64 << 10;
const SAMPLE_BYTES = 1 << 20;

/** A run inspects several files at once, and a heap's scratch memory serves one reader at a time. */
const idleHeaps = new WeakMap<Heap, Heap[]>();

/** The keys, in first-seen order. None if the file has no line of data. */
export async function findKeys(source: Source, body: BodyStart, options: ReadOptions, context: SearchContext) {
  const idle = idleHeaps.get(context.heap) ?? [];
  idleHeaps.set(context.heap, idle);
  const heap = idle.pop() ?? new Heap();
  const mark = heap.mark();
  const table = new KeyTable(heap);
  try {
    return await scan(source, body, options, { ...context, heap }, table);
  } finally {
    table.release();
    heap.rewind(mark);
    idle.push(heap);
  }
}

async function scan(source: Source, body: BodyStart, options: ReadOptions, context: SearchContext, table: KeyTable) {
  const { heap, limits, sample, span } = context;
  const { path } = source;
  const { keys } = table;
  const ignore = () => {};
  const counters = { badRecord: ignore, countSkipped: ignore, checkTrailer: ignore };
  const reading = { heap, limits, turn: context.turn, span, file: 0, batchBytes: BATCH_BYTES, ...counters };
  const wanted = onlyKeysWanted(options);
  let keyless: DataError | undefined;
  let bytes = 0;
  for await (const batch of readRecords(source, body, WHOLE_LINES, { ...options, skipEmptyRows: true }, reading)) {
    if (batch.rows === 0) continue;
    const objects = new ScannedObjects(batch.vector(0));
    table.learn(objects, limits.columns + 1);
    const found = wanted && keys.filter((key) => wanted.has(key));
    if (found && found.length === wanted.size) return found;
    if (keys.length > limits.columns) {
      const reason = `the objects have more than ${limits.columns} different keys; raise limits.columns`;
      throw new DataError('limit', reason, { path });
    }
    const noKeys = 'no object has a key, so there are no columns';
    keyless ??= new DataError('no-columns', objects.reason(0) ?? noKeys, { path, line: batch.origin(0).line });
    bytes += objects.lines.byteBound;
    if (sample && bytes > SAMPLE_BYTES) break;
  }
  if (keys.length === 0 && keyless) throw keyless;
  return keys;
}

/** Once these have been seen, no other key could change the result. */
function onlyKeysWanted({ unknownColumns, fields, trailer }: ReadOptions): Set<string> | undefined {
  const needsAll = unknownColumns !== 'drop' || trailer || fields.length === 0 || fields.some((field) => field.aliases);
  return needsAll ? undefined : new Set(fields.map(({ name }) => name));
}
