import { setImmediate } from 'node:timers/promises';
import type { Batch } from '../columns/batch';
import { BATCH_BYTES, Chain, readFile } from './flow';
import type { RunPlan } from './read/inspect';
import { Prefetcher } from './read/sources';
import type { StreamRequest } from './request';
import type { RunState } from './run-state';
import { type RenderedRows, RowRenderer } from './write/rendered-rows';

/** Local reads and writes never wait, so without a pause this often no signal or timer would be heard. */
const PAUSE_EVERY_MS = 50;

export interface RowSink {
  write(rows: RenderedRows): Promise<void>;
  end(): Promise<void>;
}

interface PumpRequest extends Pick<StreamRequest, 'files' | 'read' | 'batchBytes' | 'signal'> {
  readonly onRead?: (bytes: number) => void;
}

/** Drives the rows of the planned files through the steps, and renders them. */
export class Pump {
  private readonly steps: Chain;
  private readonly renderer: RowRenderer;
  private bytesRead = 0;
  private nextPause = 0;

  constructor(
    private readonly request: PumpRequest,
    private readonly plan: RunPlan,
    private readonly state: RunState,
    private readonly writer: RowSink,
  ) {
    this.steps = new Chain(plan.steps, state);
    this.renderer = new RowRenderer(plan.output, state.contextFor(plan.output.input));
  }

  async run(): Promise<void> {
    const { state, request } = this;
    const sources = new Prefetcher(request.files, (file, range) => this.counted(request.read(file, range)));
    try {
      for (const [index, file] of this.plan.files.entries()) {
        const source = sources.source(index);
        if (!file.plan) continue;
        const own = new Chain(file.plan.steps, state);
        for await (const batch of readFile(file, file.plan, source, index, state, request.batchBytes ?? BATCH_BYTES)) {
          for (const rows of own.push(batch)) await this.write(this.steps.push(rows));
          await this.checkpoint();
        }
        const mark = state.heap.mark();
        for (const rows of own.end()) {
          await this.write(this.steps.push(rows));
          await this.checkpoint();
        }
        state.heap.rewind(mark);
      }
    } finally {
      await sources.close();
    }
    for (const rows of this.steps.end()) {
      await this.write([rows]);
      await this.checkpoint();
    }
    state.badRows.flush();
    await this.writer.end();
  }

  private async write(batches: Iterable<Batch>): Promise<void> {
    for (const batch of batches) for (const rows of this.renderer.render(batch)) await this.writer.write(rows);
  }

  private async checkpoint(): Promise<void> {
    const { request, state } = this;
    state.badRows.flush();
    if (Date.now() >= this.nextPause) {
      request.onRead?.(this.bytesRead);
      await setImmediate();
      this.nextPause = Date.now() + PAUSE_EVERY_MS;
    }
    request.signal?.throwIfAborted();
  }

  private async *counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      this.bytesRead += chunk.length;
      yield chunk;
    }
  }
}
