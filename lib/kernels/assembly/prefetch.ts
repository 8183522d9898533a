// WebAssembly has no prefetch instruction, but the cache misses of a short loop with no branches overlap.

/** How many rows to prefetch at a time. More would evict each other from the TLB. */
export const PREFETCH_ROWS = 128;

const SINK: usize = memory.data(4, 4);

/** Reads both ends of up to 64 bytes, in a way that no compiler drops. */
export function prefetch(start: usize, length: u32): void {
  store<u8>(SINK, load<u8>(start) ^ load<u8>(start + length - 1));
}
