import type { OutputPlan } from '../../plan/output';
import { FIRST_PART, type Part } from '../../plan/parts';
import type { RunState } from '../run-state';
import { Backlog } from './backlog';
import { PartCutter } from './part-cutter';
import { type PartRequest, PartSequence } from './part-sequence';
import { bytesOf, type RenderedRows, type RowSink } from './rendered-rows';

/** Sends the stream of rendered rows to the parts that the cutter assigns them to. */
export class PartWriter implements RowSink {
  readonly sequence: PartSequence;
  private readonly cutter: PartCutter;
  private readonly backlog: Backlog;
  /** The bytes of rows that the open part has been writtenBytes. */
  private writtenBytes = 0;

  constructor(plan: OutputPlan, request: PartRequest, state: RunState) {
    this.sequence = new PartSequence(plan, request, FIRST_PART);
    this.cutter = new PartCutter(plan, FIRST_PART);
    this.backlog = new Backlog(state.spill.createSpillFile);
  }

  async write(rows: RenderedRows): Promise<void> {
    const completed = this.cutter.push(rows);
    // Nothing allocates until the next batch, so this view lasts.
    let rest = bytesOf(rows.lines);
    for (const part of completed) {
      rest = await this.fillTo(part.bytes, rest);
      await this.closePart(part);
    }
    rest = await this.fillTo(this.cutter.state.part.bytes, rest);
    if (rest.length > 0) this.backlog.add(rest);
  }

  async end(): Promise<void> {
    for (const part of this.cutter.end()) {
      await this.fillTo(part.bytes, new Uint8Array());
      await this.closePart(part);
    }
    await this.sequence.end();
  }

  /** Gives the open part rows until it has `bytes` of them: the backlog, which is one group, and then `fresh`. */
  private async fillTo(bytes: number, fresh: Uint8Array): Promise<Uint8Array> {
    if (bytes === this.writtenBytes) return fresh;
    const stream = await this.sequence.current();
    const fromFresh = bytes - this.writtenBytes - this.backlog.bytes;
    this.writtenBytes = bytes;
    for (const chunk of this.backlog.drain()) await stream.write(chunk);
    await stream.write(fresh.subarray(0, fromFresh));
    return fresh.subarray(fromFresh);
  }

  private closePart(part: Part): Promise<void> {
    this.writtenBytes = 0;
    return this.sequence.close(part);
  }
}
