// Comparing values as bytes.
import { lengthOf, startOf } from './cell';

/** How many of their first `limit` bytes two values share. */
export function sharedBytes(a: usize, b: usize, limit: u32): u32 {
  for (let done: u32 = 0; done < limit; done += 16) {
    const unequal = i8x16.bitmask(i8x16.ne(v128.load(a + done), v128.load(b + done)));
    if (unequal) return min(done + ctz(unequal), limit);
  }
  return limit;
}

/** Negative, zero or positive as `a` sorts before, with or after `b`. */
export function compareBytes(a: usize, aLength: u32, b: usize, bLength: u32): i32 {
  const shorter = min(aLength, bLength);
  const shared = inline.always(sharedBytes(a, b, shorter));
  return shared < shorter ? <i32>load<u8>(a + shared) - <i32>load<u8>(b + shared) : <i32>(aLength - bLength);
}

export function compareCells(a: usize, b: usize): i32 {
  return inline.always(compareBytes(startOf(a), lengthOf(a), startOf(b), lengthOf(b)));
}
