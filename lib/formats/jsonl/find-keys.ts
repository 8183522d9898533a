// Any line may bring a new key, so finding the columns takes a pass over the whole file.
import { DataError } from '../../columns/errors';
import { looseName } from '../../columns/names';
import { Heap } from '../../kernels/heap';
import type { InspectContext, ReadOptions, Span } from '../input-format';
import type { Source } from '../source';
import type { BodyStart } from '../text/head';
import { readRecords, WHOLE_LINES } from '../text/records';
import { KeyTable } from './key-table';
import { ScannedObjects } from './objects';
import { Spellings, wantedNames, withoutDropped } from './spellings';

type SearchContext = InspectContext & { readonly span?: Span };

const BATCH_BYTES = 64 << 10;
const SAMPLE_BYTES = 1 << 20;
/** Dropped keys may be without number, so the table of the keys already seen starts again at this size. */
const TABLE_KEYS = 1 << 15;

/** A run inspects several files at once, and a heap's scratch memory serves one reader at a time. */
const idleHeaps = new WeakMap<Heap, Heap[]>();

/** The keys, as `Spellings` finds them. None if the file has no line of data. */
export async function findKeys(source: Source, body: BodyStart, options: ReadOptions, context: SearchContext) {
  const idle = idleHeaps.get(context.heap) ?? [];
  idleHeaps.set(context.heap, idle);
  const heap = idle.pop() ?? new Heap();
  const mark = heap.mark();
  const search = new KeySearch(heap, options, context.limits.columns);
  try {
    return await scan(source, body, options, { ...context, heap }, search);
  } finally {
    search.release();
    heap.rewind(mark);
    idle.push(heap);
  }
}

async function scan(source: Source, body: BodyStart, options: ReadOptions, context: SearchContext, search: KeySearch) {
  const { heap, limits, sample, span } = context;
  const { path } = source;
  const ignore = () => {};
  const counters = { badRecord: ignore, countSkipped: ignore, checkTrailer: ignore };
  const reading = { heap, limits, turn: context.turn, span, file: 0, batchBytes: BATCH_BYTES, ...counters };
  let keyless: DataError | undefined;
  let bytes = 0;
  for await (const batch of readRecords(source, body, WHOLE_LINES, { ...options, skipEmptyRows: true }, reading)) {
    if (batch.rows === 0) continue;
    const objects = new ScannedObjects(batch.vector(0));
    if (!search.add(objects)) {
      const reason = `the objects have more than ${limits.columns} different keys; raise limits.columns`;
      throw new DataError('limit', reason, { path });
    }
    search.kept.watch(batch);
    const noKeys = 'no object has a key, so there are no columns';
    keyless ??= new DataError('no-columns', objects.reason(0) ?? noKeys, { path, line: batch.origin(0).line });
    bytes += objects.lines.byteBound;
    if (sample && bytes > SAMPLE_BYTES) break;
  }
  const keys = withoutDropped(search.found, options);
  if (keys.length === 0 && keyless) throw keyless;
  return keys;
}

class KeySearch {
  readonly kept = new Spellings();
  private readonly wanted: ReadonlySet<string> | undefined;
  /** Some of the dropped keys, for the message about a field that is missing. */
  private readonly dropped = new Set<string>();
  private seen: KeyTable;

  constructor(
    private readonly heap: Heap,
    options: ReadOptions,
    private readonly most: number,
  ) {
    this.wanted = wantedNames(options);
    this.seen = new KeyTable(heap);
  }

  get found(): string[] {
    return [...this.kept.found, ...this.dropped];
  }

  /** False once there are too many keys. */
  add({ members, end }: ScannedObjects): boolean {
    for (let member = members; member < end && this.kept.count <= this.most; ) {
      const known = this.seen.keys.length;
      member = this.seen.learn(member, end, TABLE_KEYS);
      for (const key of this.seen.keys.slice(known)) {
        if (this.wanted?.has(looseName(key)) ?? true) this.kept.add(key);
        else if (this.dropped.size < this.most - this.kept.count) this.dropped.add(key);
      }
      if (this.seen.keys.length < TABLE_KEYS) break;
      this.seen.release();
      this.seen = new KeyTable(this.heap);
    }
    return this.kept.count <= this.most;
  }

  release(): void {
    this.seen.release();
  }
}
