import { lowerCaseAt } from './ascii';
import { convertCells, DECLINED, finish } from './convert';

// Words as the bytes that spell them, the first one lowest.
const TRUE: u64 = 0x65757274;
const YES: u64 = 0x736579;
const FALSE: u64 = 0x65736c6166;
const NO: u64 = 0x6f6e;

@unmanaged
class BooleanReader {
  convert(start: usize, end: usize, cell: usize, to: usize): usize {
    if (end - start > 5 || load<u8>(end - 1) === 0) return DECLINED;
    let word: u64 = 0;
    for (let at = end; at > start; at--) word = (word << 8) | lowerCaseAt(at - 1);
    const isTrue = word === TRUE || word === YES || word === (YES & 0xff) || word === 0x31;
    const isFalse = word === FALSE || word === NO || word === (NO & 0xff) || word === 0x30;
    if (!isTrue && !isFalse) return DECLINED;
    store<u64>(to, isTrue ? TRUE : FALSE);
    return finish(cell, to, to + (isTrue ? 4 : 5));
  }
}

export function readBooleans(plan: usize, cells: usize, row: i32, rows: i32, out: usize, to: usize): i32 {
  return convertCells(changetype<BooleanReader>(plan), cells, row, rows, out, to);
}
