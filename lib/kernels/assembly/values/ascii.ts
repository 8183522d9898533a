import { sameBytes } from './text';

export const SPACE: u32 = 0x20;
export const PLUS: u32 = 0x2b;
export const MINUS: u32 = 0x2d;
export const POINT: u32 = 0x2e;
export const ZERO: u32 = 0x30;
export const COLON: u32 = 0x3a;
export const LETTER_T: u32 = 0x54;
export const LETTER_Z: u32 = 0x5a;

export function byteAt(at: usize): u32 {
  return load<u8>(at);
}

/** Above 9 for any other byte. */
export function digitAt(at: usize): u32 {
  return byteAt(at) - ZERO;
}

export function lowerCaseAt(at: usize): u32 {
  return byteAt(at) - 0x41 < 26 ? byteAt(at) + 0x20 : byteAt(at);
}

export function put(to: usize, byte: u32): usize {
  store<u8>(to, <u8>byte);
  return to + 1;
}

/** Whether the bytes from `at`, short of `end`, start with a mask's own text, which is mostly one byte or none. */
export function startsWith(at: usize, end: usize, text: usize, length: u32): bool {
  if (at + length > end) return false;
  return length === 1 ? byteAt(at) === byteAt(text) : length === 0 || sameBytes(at, text, length);
}

/** A bit for each of 16 bytes that is not a digit. */
export function nonDigitsIn(bytes: v128): u32 {
  return i8x16.bitmask(i8x16.add_sat_u(i8x16.sub(bytes, i8x16.splat(<i8>ZERO)), i8x16.splat(127 - 9)));
}

/** Numbers up to this long have a bit for each byte, and one for their end, in a word. */
export const LONGEST_NUMBER: u32 = 31;

/** A bit for each byte that is not a digit, and one for the end. */
export function digitStops(start: usize, length: u32): u32 {
  let stops = nonDigitsIn(v128.load(start));
  if (length > 16) stops |= nonDigitsIn(v128.load(start, 16)) << 16;
  return (stops & ((1 << length) - 1)) | (1 << length);
}

export function digitsEnd(at: usize, end: usize): usize {
  while (at < end && digitAt(at) <= 9) at++;
  return at;
}

export function afterAll(byte: u32, start: usize, end: usize): usize {
  while (start < end && byteAt(start) === byte) start++;
  return start;
}

export function beforeAll(byte: u32, start: usize, end: usize): usize {
  while (end > start && byteAt(end - 1) === byte) end--;
  return end;
}
