// Decides where parts end. It sees only sizes, group starts and sums, never the rows' bytes.
import { DataError } from '../../columns/errors';
import type { OutputOptions } from '../../job/schema/output';
import type { OutputPlan } from '../../plan/output';
import { NO_ROWS, type Part, type PartId, type PartTotals, partAfter, plus } from '../../plan/parts';
import { rowsPerPart } from '../../values/split-rule';

/** Some consecutive rows of the output. Ranges exclude their end. */
export interface RowRange {
  readonly count: number;
  bytes(from: number, to: number): number;
  totals(from: number, to: number): PartTotals;
  /** The first row of the `keepTogether` group that holds this one; -1 if it began before this range. */
  groupStart(row: number): number;
  failure(row: number, reason: string): DataError;
}

interface CutState {
  /** The open part, and the rows that are certain to be in it. */
  readonly id: PartId;
  readonly part: PartTotals;
  /** The last group so far, which may yet turn out not to fit. */
  readonly pending: PartTotals;
}

/** Room left for a trailer's figures to grow while rows are taken in bulk. */
const TRAILER_MARGIN = 256;

export class PartCutter {
  private readonly options: OutputOptions;
  private readonly partRows: number;
  /** Whether the last group may still move to the next part: it may grow, or leave no room for the ending line. */
  private readonly holdsLastGroup: boolean;

  state: CutState;

  constructor(
    private readonly plan: OutputPlan,
    first: PartId,
  ) {
    const { options, frame } = plan;
    this.state = { id: first, part: NO_ROWS, pending: NO_ROWS };
    this.options = options;
    this.partRows = rowsPerPart(options);
    const { maxBytes, splitEvery, keepTogether } = options;
    const splits = maxBytes !== undefined || splitEvery !== undefined;
    this.holdsLastGroup = (splits && keepTogether !== undefined) || (maxBytes !== undefined && frame.ending.length > 0);
  }

  /** Returns the parts that these rows complete. A part ends only when a row arrives that does not fit it. */
  push(rows: RowRange): Part[] {
    const completed: Part[] = [];
    for (let from = 0; ; ) {
      const to = this.furthestFit(rows, from);
      const placed = to === rows.count && !this.holdsLastGroup ? to : rows.groupStart(Math.min(to, rows.count - 1));
      if (placed >= from) {
        const { id, part, pending } = this.state;
        this.state = { id, part: plus(plus(part, pending), rows.totals(from, placed)), pending: NO_ROWS };
        from = placed;
      }
      if (to === rows.count) {
        this.state = { ...this.state, pending: plus(this.state.pending, rows.totals(from, to)) };
        return completed;
      }
      if (this.state.part.rows === 0) throw rows.failure(to, this.whyTooLarge(this.state.pending.rows + to - from + 1));
      completed.push(this.closePart());
    }
  }

  /**
   * Takes rows by their totals alone if the open part is sure to hold them all, and says whether it did.
   * `before` is what precedes the start of their last group; none if that group began earlier.
   */
  pushWhole(before: PartTotals | undefined, lastGroup: PartTotals): boolean {
    const { id, part, pending } = this.state;
    const held = plus(part, pending);
    const all = plus(plus(held, before ?? NO_ROWS), lastGroup);
    if (all.rows > this.partRows || all.bytes - held.bytes > this.certainRoom(held)) return false;
    if (!this.holdsLastGroup) this.state = { id, part: all, pending: NO_ROWS };
    else if (before) this.state = { id, part: plus(held, before), pending: lastGroup };
    else this.state = { id, part, pending: plus(pending, lastGroup) };
    return true;
  }

  /** Returns the remaining parts, the last one last. */
  end(): Part[] {
    const whole = () => plus(this.state.part, this.state.pending);
    if (whole().rows === 0 && this.options.whenEmpty === 'none') return [];
    const fitsAsLast = () =>
      this.size(whole()) + this.plan.frame.ending.length <= (this.options.maxBytes ?? Number.POSITIVE_INFINITY);
    const completed = this.state.part.rows > 0 && !fitsAsLast() ? [this.closePart()] : [];
    if (!fitsAsLast()) {
      const reason = 'the last part, with its header, trailer and ending lines, is larger than maxBytes';
      throw new DataError('part-too-large', `${reason}, ${this.options.maxBytes}; raise it`);
    }
    return [...completed, { ...whole(), id: this.state.id, isLast: true }];
  }

  private closePart(): Part {
    const { id, part, pending } = this.state;
    const { maxParts } = this.plan;
    if (id.index + 1 >= maxParts) {
      const hint = 'make them larger, or raise limits.parts';
      throw new DataError('limit', `the output needs more than ${maxParts} parts; ${hint}`);
    }
    this.state = { id: partAfter(id), part: NO_ROWS, pending };
    return { ...part, id, isLast: false };
  }

  /** The end of the longest range from `from` that the open part has room for. */
  private furthestFit(rows: RowRange, from: number): number {
    const { maxBytes } = this.options;
    const held = plus(this.state.part, this.state.pending);
    const limit = Math.min(rows.count, from + this.partRows - held.rows);
    if (maxBytes === undefined) return limit;

    const room = this.certainRoom(held);
    let [to, beyond] = [from, limit + 1];
    while (beyond - to > 1) {
      const middle = (to + beyond) >> 1;
      if (rows.bytes(from, middle) <= room) to = middle;
      else beyond = middle;
    }
    if (this.options.trailer === undefined) return to;
    // Near the cap, each row is tried with the very trailer that it would give the part.
    let totals = plus(held, rows.totals(from, to));
    if (this.size(totals) > maxBytes) [to, totals] = [from, held];
    for (; to < limit; to++) {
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
    return this.plan.frame.size(this.state.id, totals);
  }

  private whyTooLarge(groupRows: number): string {
    const { maxBytes, splitEvery } = this.options;
    const cap = groupRows > this.partRows ? `splitEvery, ${splitEvery}` : `maxBytes, ${maxBytes}`;
    return `${groupRows > 1 ? 'its keepTogether group' : 'the row'} does not fit in one part under ${cap}; raise that`;
  }
}
