// A last digit that carries its number's sign: `{ABCDEFGHI` for +0 to +9, and `}JKLMNOPQR` for -0 to -9.
import { ZERO } from './ascii';

const PLUS_ZERO: u32 = 0x7b;
const MINUS_ZERO: u32 = 0x7d;
const PLUS_ONE: u32 = 0x41;
const MINUS_ONE: u32 = 0x4a;

export function punched(digit: u32, negative: bool): u32 {
  if (digit === 0) return negative ? MINUS_ZERO : PLUS_ZERO;
  return (negative ? MINUS_ONE : PLUS_ONE) + digit - 1;
}

export function isPunchedNegative(byte: u32): bool {
  return byte === MINUS_ZERO || byte - MINUS_ONE < 9;
}

/** The byte of the plain digit. Any other byte stays. */
export function unpunched(byte: u32): u32 {
  if (byte === PLUS_ZERO || byte === MINUS_ZERO) return ZERO;
  return byte - PLUS_ONE < 18 ? ZERO + 1 + ((byte - PLUS_ONE) % 9) : byte;
}
