import type { Tally } from '../../job/plan/frame';
import type { OutputPlan } from '../../job/plan/output';
import { Backlog } from './backlog';
import { PartCutter } from './part-cutter';
import { PartStream } from './part-stream';
import { bytesOf, type RenderedRows } from './rendered-rows';
import type { StreamRequest, WrittenPart } from './request';
import type { RunState } from './run-state';

const CLOSING_PARTS = 24;
/** A closing part's last bytes wait in memory for their upload. Past this much, the engine waits too. */
const CLOSING_BYTES = 24 << 20;

/** Sends the stream of rendered rows to the parts that the cutter assigns them to. */
export class PartWriter {
  readonly parts: WrittenPart[] = [];
  private readonly cutter: PartCutter;
  private readonly backlog: Backlog;
  private readonly closing: { stream: PartStream; bytes: number; closed: Promise<WrittenPart> }[] = [];
  private open: PartStream | undefined;
  private index = 0;
  /** The bytes of rows that the open part has been given. */
  private given = 0;

  constructor(
    private readonly plan: OutputPlan,
    private readonly request: Pick<StreamRequest, 'openPart' | 'openParts'>,
    state: RunState,
  ) {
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
    while (this.closing.length > 0) await this.awaitOldest();
  }

  /** Ends every request under way. Parts that were stored are the commit's to remove. */
  async abort(): Promise<void> {
    await Promise.all([
      this.open?.abort(),
      ...this.closing.map(({ stream, closed }) => closed.catch(() => stream.abort())),
    ]);
  }

  /** Gives the open part rows until it has `bytes` of them: the backlog, which is one group, and then `fresh`. */
  private async fillTo(bytes: number, fresh: Uint8Array): Promise<Uint8Array> {
    if (bytes === this.given) return fresh;
    const stream = this.open ?? (await this.openPart());
    const fromFresh = bytes - this.given - this.backlog.bytes;
    this.given = bytes;
    for (const chunk of this.backlog.drain()) await stream.write(chunk);
    await stream.write(fresh.subarray(0, fromFresh));
    return fresh.subarray(fromFresh);
  }

  private async openPart(): Promise<PartStream> {
    this.open = new PartStream(this.request.openPart(this.index), this.plan.pack?.());
    await this.open.write(this.plan.frame.opening(this.index));
    return this.open;
  }

  private async closePart(part: Tally, isLast: boolean): Promise<void> {
    const { frame } = this.plan;
    const stream = this.open ?? (await this.openPart());
    await stream.write(frame.closing(this.index, part));
    if (isLast) await stream.write(frame.ending);
    const closed = stream.close(part.rows);
    // Its failure is met in `awaitOldest`.
    closed.catch(() => {});
    this.closing.push({ stream, closed, bytes: part.bytes });
    [this.open, this.index, this.given] = [undefined, this.index + 1, 0];

    const { openParts = CLOSING_PARTS } = this.request;
    const tooLarge = () =>
      this.closing.length > 1 && this.closing.reduce((sum, { bytes }) => sum + bytes, 0) > CLOSING_BYTES;
    while (this.closing.length > openParts || tooLarge()) await this.awaitOldest();
  }

  private async awaitOldest(): Promise<void> {
    const [oldest] = this.closing;
    if (oldest) this.parts.push(await oldest.closed);
    this.closing.shift();
  }
}
