// Decides where parts end. It sees only sizes, group starts and sums, never the rows' bytes.
import { DataError } from '../../columns/errors';
import type { Job, OutputOptions } from '../../job/schema/job';
import type { Frame, PartTotals } from '../../plan/frame';
import { addDecimals, ZERO } from '../../values/numbers/decimal';
import { rowsPerPart } from '../../values/split-rule';

/** Some consecutive rows of the output. Ranges exclude their end. */
export interface RowRange {
  readonly count: number;
  bytes(from: number, to: number): number;
  totals(from: number, to: number): PartTotals;
  /** The first row of the `keepTogether` group that holds this one; -1 if it began before this run. */
  groupStart(row: number): number;
  failure(row: number, reason: string): DataError;
}

/** All that a cutter remembers, as plain JSON, so that another can go on from it. */
export interface CutState {
  /** The index of the open part, and the rows that are certain to be in it. */
  readonly index: number;
  readonly part: PartTotals;
  /** The last group so far, which may yet turn out not to fit. */
  readonly pending: PartTotals;
}

export const NOTHING: PartTotals = { rows: 0, bytes: 0, sums: [] };

/** Room left for a trailer's figures to grow while rows are taken in bulk. */
const TRAILER_MARGIN = 256;

export const plus = (a: PartTotals, b: PartTotals): PartTotals => ({
  rows: a.rows + b.rows,
  bytes: a.bytes + b.bytes,
  sums: (a.sums.length > 0 ? a : b).sums.map((_, i) => addDecimals(a.sums[i] ?? ZERO, b.sums[i] ?? ZERO)),
});

export class PartCutter {
  private readonly options: OutputOptions;
  private readonly partRows: number;
  /** Whether the last group must stay free to move: it may go on, or leave no room for the ending line. */
  private readonly holdsLastGroup: boolean;

  constructor(
    private readonly job: Job,
    private readonly frame: Frame,
    public state: CutState = { index: 0, part: NOTHING, pending: NOTHING },
  ) {
    this.options = job.output;
    this.partRows = rowsPerPart(job.output);
    const { maxBytes, splitEvery, keepTogether } = job.output;
    const splits = maxBytes !== undefined || splitEvery !== undefined;
    this.holdsLastGroup = (splits && keepTogether !== undefined) || (maxBytes !== undefined && frame.ending.length > 0);
  }

  /** Returns the parts that these rows complete. A part ends only when a row arrives that does not fit it. */
  push(rows: RowRange): PartTotals[] {
    const completed: PartTotals[] = [];
    for (let from = 0; ; ) {
      const to = this.furthestFit(rows, from);
      const settled = to === rows.count && !this.holdsLastGroup ? to : rows.groupStart(Math.min(to, rows.count - 1));
      if (settled >= from) {
        const { index, part, pending } = this.state;
        this.state = { index, part: plus(plus(part, pending), rows.totals(from, settled)), pending: NOTHING };
        from = settled;
      }
      if (to === rows.count) {
        this.state = { ...this.state, pending: plus(this.state.pending, rows.totals(from, to)) };
        return completed;
      }
      if (this.state.part.rows === 0) throw rows.failure(to, this.misfit(this.state.pending.rows + to - from + 1));
      completed.push(this.closePart());
    }
  }

  /**
   * Takes rows by their tallies alone if the open part is sure to hold them all, and says whether it did.
   * `before` is what precedes the start of their last group; none if that group began earlier.
   */
  pushWhole(before: PartTotals | undefined, lastGroup: PartTotals): boolean {
    const { index, part, pending } = this.state;
    const held = plus(part, pending);
    const all = plus(plus(held, before ?? NOTHING), lastGroup);
    if (all.rows > this.partRows || all.bytes - held.bytes > this.certainRoom(held)) return false;
    if (!this.holdsLastGroup) this.state = { index, part: all, pending: NOTHING };
    else if (before) this.state = { index, part: plus(held, before), pending: lastGroup };
    else this.state = { index, part, pending: plus(pending, lastGroup) };
    return true;
  }

  /** Returns the remaining parts, the last one last. */
  end(): PartTotals[] {
    const whole = () => plus(this.state.part, this.state.pending);
    if (whole().rows === 0 && this.options.whenEmpty === 'none') return [];
    const fitsAsLast = () =>
      this.size(whole()) + this.frame.ending.length <= (this.options.maxBytes ?? Number.POSITIVE_INFINITY);
    const completed = this.state.part.rows > 0 && !fitsAsLast() ? [this.closePart()] : [];
    if (!fitsAsLast()) {
      throw new DataError(
        `the last part, with its header, trailer and ending lines, is larger than maxBytes, ${this.options.maxBytes}; raise it`,
      );
    }
    return [...completed, whole()];
  }

  private closePart(): PartTotals {
    const { index, part, pending } = this.state;
    const { parts } = this.job.limits;
    if (index + 1 >= parts)
      throw new DataError(`the output needs more than ${parts} parts; make them larger, or raise limits.parts`);
    this.state = { index: index + 1, part: NOTHING, pending };
    return part;
  }

  /** The end of the longest range from `from` that the open part has room for. */
  private furthestFit(rows: RowRange, from: number): number {
    const { maxBytes } = this.options;
    const held = plus(this.state.part, this.state.pending);
    const most = Math.min(rows.count, from + this.partRows - held.rows);
    if (maxBytes === undefined) return most;

    const room = this.certainRoom(held);
    let [to, beyond] = [from, most + 1];
    while (beyond - to > 1) {
      const middle = (to + beyond) >> 1;
      if (rows.bytes(from, middle) <= room) to = middle;
      else beyond = middle;
    }
    if (this.options.trailer === undefined) return to;
    // Near the cap, each row is tried with the very trailer that it would give the part.
    let totals = plus(held, rows.totals(from, to));
    if (this.size(totals) > maxBytes) [to, totals] = [from, held];
    for (; to < most; to++) {
      totals = plus(totals, rows.totals(to, to + 1));
      if (this.size(totals) > maxBytes) break;
    }
    return to;
  }

  private certainRoom(held: PartTotals): number {
    const { maxBytes, trailer } = this.options;
    if (maxBytes === undefined) return Number.POSITIVE_INFINITY;
    return maxBytes - this.size(held) - (trailer === undefined ? 0 : TRAILER_MARGIN);
  }

  private size(totals: PartTotals): number {
    const { index } = this.state;
    return this.frame.opening(index).length + totals.bytes + this.frame.closing(index, totals).length;
  }

  private misfit(groupRows: number): string {
    const { maxBytes, splitEvery } = this.options;
    const cap = groupRows > this.partRows ? `splitEvery, ${splitEvery}` : `maxBytes, ${maxBytes}`;
    return `${groupRows > 1 ? 'its keepTogether group' : 'the row'} does not fit in one part under ${cap}; raise that`;
  }
}
