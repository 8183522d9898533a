import { DAY, NO_TIME } from './calendar';
import { want } from './convert';

const SPAN_BITS = 29;
/** Enough for 280 years to have a slot each. */
const SLOTS: u32 = 1 << 14;
/** Added to a span's number to make its key, which is then never the 0 of an empty slot. */
const KEY_BASE: u32 = 1 << 30;

@unmanaged
class Span {
  key: u32;
  before: i32;
  after: i32;
  change: u32;
}

/** The start of every date plan. Each method gives `NO_TIME` while it wants a span. */
@unmanaged
export class Zoned {
  /** A cache of the zone's spans; 0 for UTC. */
  spans: usize;

  @inline
  wallAt(instant: i64): i64 {
    if (this.spans === 0) return instant;
    const key = <u32>(instant >> SPAN_BITS) + KEY_BASE;
    const slot = this.spans + (key % SLOTS) * offsetof<Span>();
    const span = changetype<Span>(slot);
    if (span.key === key)
      return instant + ((<u32>instant & ((1 << SPAN_BITS) - 1)) < span.change ? span.before : span.after);
    want(slot, key);
    return NO_TIME;
  }

  /** The later of a repeated wall time's instants, and `NO_TIME` too for a time that is skipped. */
  instantAt(wall: i64): i64 {
    const tomorrow = this.wallAt(wall + DAY);
    if (tomorrow === NO_TIME) return NO_TIME;
    const later = wall - (tomorrow - DAY - wall);
    const shown = this.wallAt(later);
    if (shown === wall) return later;
    if (shown === NO_TIME) return NO_TIME;
    const earlier = wall - (shown - later);
    return this.wallAt(earlier) === wall ? earlier : NO_TIME;
  }
}
