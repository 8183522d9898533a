import type { PartTotals } from '../../plan/frame';
import type { OutputPlan } from '../../plan/output';
import type { RunState } from '../run-state';
import { Backlog } from './backlog';
import { PartCutter } from './part-cutter';
import { type PartRequest, PartSequence } from './part-sequence';
import { bytesOf, type RenderedRows } from './rendered-rows';

/** Sends the stream of rendered rows to the parts that the cutter assigns them to. */
export class PartWriter {
  readonly sequence: PartSequence;
  private readonly cutter: PartCutter;
  private readonly backlog: Backlog;
  /** The bytes of rows that the open part has been given. */
  private given = 0;

  constructor(plan: OutputPlan, request: PartRequest, state: RunState) {
    this.sequence = new PartSequence(plan, request);
    this.cutter = new PartCutter(state.job, plan.frame);
    this.backlog = new Backlog(state.spill.createSpillFile);
  }

  async write(rows: RenderedRows): Promise<void> {
    const completed = this.cutter.push(rows);
    // Nothing allocates until the next batch, so this view lasts.
    let rest = bytesOf(rows.lines);
    for (const part of completed) {
      rest = await this.fillTo(part.bytes, rest);
      await this.closePart(part, false);
    }
    rest = await this.fillTo(this.cutter.state.part.bytes, rest);
    if (rest.length > 0) this.backlog.add(rest);
  }

  async end(): Promise<void> {
    const remaining = this.cutter.end();
    for (const part of remaining) {
      await this.fillTo(part.bytes, new Uint8Array());
      await this.closePart(part, part === remaining.at(-1));
    }
    await this.sequence.end();
  }

  /** Gives the open part rows until it has `bytes` of them: the backlog, which is one group, and then `fresh`. */
  private async fillTo(bytes: number, fresh: Uint8Array): Promise<Uint8Array> {
    if (bytes === this.given) return fresh;
    const stream = await this.sequence.current();
    const fromFresh = bytes - this.given - this.backlog.bytes;
    this.given = bytes;
    for (const chunk of this.backlog.drain()) await stream.write(chunk);
    await stream.write(fresh.subarray(0, fromFresh));
    return fresh.subarray(fromFresh);
  }

  private closePart(part: PartTotals, isLast: boolean): Promise<void> {
    this.given = 0;
    return this.sequence.close(part, isLast);
  }
}
