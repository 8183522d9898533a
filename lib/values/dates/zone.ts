import { DAY, MINUTE } from './calendar';

/** Time is cut into spans of six days or so, short enough that no zone changes its offset twice in one. */
const SPAN = 2 ** 29;

export interface Span {
  readonly before: number;
  readonly after: number;
  /** The milliseconds into the span from which `after` holds. */
  readonly change: number;
}

const MAX_CACHED_SPANS = 1 << 16;
/** Java knows no local mean time before this, and takes today's standard offset; results must match Java's. */
const RECORDS_START = Date.UTC(1900, 0, 1);
export const WINTER_AND_SUMMER = [Date.UTC(2025, 0, 15), Date.UTC(2025, 6, 15)];

/** A time zone's offsets from UTC, in milliseconds, as are its instants. `Intl` is asked about each span once, and never about UTC. */
export class Zone {
  private static readonly known = new Map<string, Zone>();
  private readonly spans = new Map<number, Span>();
  private offsets: Intl.DateTimeFormat | undefined;

  private constructor(readonly id: string) {}

  static of(id = 'UTC'): Zone {
    const zone = Zone.known.get(id) ?? new Zone(id);
    Zone.known.set(id, zone);
    return zone;
  }

  get isUtc(): boolean {
    return this.id === 'UTC';
  }

  get isUtcByAnyName(): boolean {
    return /^((Etc\/)?(UTC|UCT|GMT([+-]?0)?|Greenwich|Universal|Zulu)|[+-]00(:?00)?)$/i.test(this.id);
  }

  offsetAt(instant: number): number {
    if (this.isUtc) return 0;
    const index = Math.floor(instant / SPAN);
    const { before, after, change } = this.span(index);
    return instant - index * SPAN < change ? before : after;
  }

  wallAt(instant: number): number {
    return instant + this.offsetAt(instant);
  }

  /** A wall time that comes twice is the later instant, and one that is skipped moves forward. */
  instantAt(wall: number): number {
    return wall - this.offsetAt(wall - this.offsetAt(wall + DAY));
  }

  /** Whether the clocks never show this time. A day that starts at `wall` counts only if all of it is skipped. */
  skips(wall: number, wholeDay: boolean): boolean {
    const shown = this.wallAt(this.instantAt(wall));
    return wholeDay ? shown >= wall + DAY : shown !== wall;
  }

  span(index: number): Span {
    let span = this.spans.get(index);
    if (!span) {
      if (this.spans.size >= MAX_CACHED_SPANS) this.spans.clear();
      span = this.measureSpan(index * SPAN);
      this.spans.set(index, span);
    }
    return span;
  }

  private measureSpan(start: number): Span {
    const before = this.lookUp(start);
    const after = this.lookUp(start + SPAN);
    let change = SPAN;
    for (let step = SPAN / 2; before !== after && step >= 1; step /= 2) {
      if (this.lookUp(start + change - step) !== before) change -= step;
    }
    return { before, after, change };
  }

  private lookUp(instant: number): number {
    if (instant < RECORDS_START) return Math.min(...WINTER_AND_SUMMER.map((today) => this.offsetAt(today)));
    this.offsets ??= new Intl.DateTimeFormat('en-US', { timeZone: this.id, timeZoneName: 'longOffset' });
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT(.)(\d+):(\d+)(?::(\d+))?/.exec(this.offsets.format(instant)) ?? [];
    const size = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
    return sign === '+' ? size : 0 - size;
  }
}

/** `+01`, `+0100` or `+01:00`, for a `form` of 1, 2 or 3. */
export function offsetText(offset: number, form: number): string {
  const minutes = Math.trunc(Math.abs(offset) / MINUTE);
  const [hh, mm] = [Math.trunc(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, '0'));
  return `${offset < 0 ? '-' : '+'}${hh}${form === 3 ? ':' : ''}${form > 1 ? mm : ''}`;
}

/** Not a number if the hours or minutes are impossible. */
export function offsetOf(sign = '+', hours = '0', minutes = '0'): number {
  if (Number(hours) > 23 || Number(minutes) > 59) return Number.NaN;
  return (sign === '-' ? -MINUTE : MINUTE) * (Number(hours) * 60 + Number(minutes));
}
