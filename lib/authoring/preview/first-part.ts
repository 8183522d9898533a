import type { Batch } from '../../columns/batch';
import type { RunState } from '../../engine/run-state';
import { PartCutter } from '../../engine/write/part-cutter';
import { bytesOf, type RenderedRows, RowRenderer } from '../../engine/write/rendered-rows';
import type { PartTotals } from '../../plan/frame';
import type { OutputPlan } from '../../plan/output';
import type { PartLine, PreviewPart } from './report';

/** The rows shown at each end of the part. */
const EDGE_ROWS = 3;

interface KeptRow {
  readonly bytes: Buffer;
  readonly provisional: boolean;
}

/** Renders and cuts rows as the output does, and keeps the two ends of the first part. */
export class FirstPart {
  private readonly renderer: RowRenderer;
  private readonly cutter: PartCutter;
  private readonly kept = new Map<number, KeptRow>();
  private seen = 0;
  private closed: { totals: PartTotals; provisional: boolean; isLast: boolean } | undefined;

  constructor(
    private readonly plan: OutputPlan,
    state: RunState,
  ) {
    this.renderer = new RowRenderer(plan, state.contextFor(plan.input));
    this.cutter = new PartCutter(state.job, plan.frame);
  }

  write(batch: Batch, provisional: boolean): void {
    for (const rows of this.renderer.render(batch)) {
      const [totals] = this.cutter.push(rows);
      if (this.closed) continue;
      // The part ends where its settled rows do, or with these rows, or later.
      const ends = [EDGE_ROWS, (totals ?? this.cutter.state.part).rows, this.seen + rows.count];
      for (const end of ends) this.keepBefore(end, rows, provisional);
      this.seen += rows.count;
      if (totals) this.closed = { totals, provisional, isLast: false };
    }
  }

  end(provisional: boolean): void {
    const [totals, next] = this.cutter.end();
    const { splitEvery, maxBytes } = this.plan.options;
    const isLast = provisional ? splitEvery === undefined && maxBytes === undefined : !next;
    this.closed ??= totals && { totals, provisional, isLast };
  }

  describe(): PreviewPart | undefined {
    if (!this.closed) return undefined;
    const { totals, provisional, isLast } = this.closed;
    const { frame, writer } = this.plan;
    const decode = this.decoder();
    const line = (kind: PartLine['kind'], bytes: Buffer, provisional = false): PartLine[] => {
      const end = bytes.length - (kind === 'ending' ? 0 : frame.lineEnding.length);
      return bytes.length === 0 ? [] : [{ kind, text: decode(bytes.subarray(0, end)), provisional }];
    };
    const rows = (from: number, to: number) =>
      Array.from({ length: to - from }, (_, index) => this.kept.get(from + index) as KeptRow);
    const headEnd = Math.min(EDGE_ROWS, totals.rows);
    const tailStart = Math.max(headEnd, totals.rows - EDGE_ROWS);
    const lines = () => [
      ...line('leader', frame.summary('leader', 0, totals)),
      ...line('header', frame.header),
      ...rows(0, headEnd).flatMap((row) => line('row', row.bytes, row.provisional)),
      ...(tailStart > headEnd || provisional ? [{ kind: 'gap', text: '', provisional } as const] : []),
      ...rows(tailStart, totals.rows).flatMap((row) => line('row', row.bytes, provisional)),
      ...line('footer', frame.footer),
      ...line('trailer', frame.summary('trailer', 0, totals), provisional),
      ...(isLast ? line('ending', frame.ending) : []),
    ];
    return { rows: totals.rows, provisional, lines: writer.encoder ? [] : lines() };
  }

  private keepBefore(end: number, rows: RenderedRows, provisional: boolean): void {
    for (let row = Math.max(0, end - EDGE_ROWS - this.seen); row < Math.min(rows.count, end - this.seen); row++) {
      this.kept.set(this.seen + row, { bytes: Buffer.from(bytesOf(rows.lines.slice(row, row + 1))), provisional });
    }
  }

  private decoder(): (bytes: Buffer) => string {
    const { charset, frame } = this.plan;
    return (bytes) => {
      const decoder = charset?.decoder();
      // The mark gives the byte order, and is itself dropped.
      return decoder ? decoder.write(Buffer.concat([frame.bom, bytes])) + (decoder.end() ?? '') : bytes.toString();
    };
  }
}
