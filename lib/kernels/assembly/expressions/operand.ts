// The cells of a vector inside an expression. Beside an ordinary cell, one may be empty text or a packed number.
import { lengthOf, setCell, startOf } from '../cell';

/** With length 0, this address means empty text and not null. */
export const EMPTY: usize = 1;

const TRUE_AND_FALSE: usize = memory.data<u8>([0x74, 0x72, 0x75, 0x65, 0x66, 0x61, 0x6c, 0x73, 0x65]);
/** A boolean is told by its length. */
export const TRUE_LENGTH: u32 = 4;

export function isNull(cell: usize): bool {
  return (<u32>(lengthOf(cell) === 0) & <u32>(startOf(cell) !== EMPTY)) !== 0;
}

export function setBoolean(cell: usize, value: bool): void {
  const isFalse = <u64>!value;
  store<u64>(cell, <u64>TRUE_AND_FALSE + ((<u64>TRUE_LENGTH) << 32) + isFalse * (((<u64>1) << 32) + TRUE_LENGTH));
}

export function setText(cell: usize, start: usize, length: u32): void {
  setCell(cell, select<usize>(start, EMPTY, length > 0), length);
}

export function copyCell(to: usize, from: usize): void {
  store<u64>(to, load<u64>(from));
}
