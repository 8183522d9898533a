// Dates as counts of seconds, milliseconds or microseconds since 1970.
import { byteAt, digitAt, MINUS, POINT, put, ZERO } from './ascii';
import { inKnownYears } from './calendar';
import { convertCells, DECLINED, finish } from './convert';

/** Fewer than would overflow 64 bits. */
const MAX_DIGITS: u32 = 18;

@unmanaged
class EpochReader {
  /** How many decimals of the unit make a microsecond. */
  decimals: u32;

  @inline
  convert(start: usize, end: usize, cell: usize, to: usize): usize {
    const negative = byteAt(start) === MINUS;
    const first = start + <usize>negative;
    let at = first;
    let micros: i64 = 0;
    while (at < end && digitAt(at) <= 9) micros = micros * 10 + digitAt(at++);
    if (at === first || <u32>(at - first) + this.decimals > MAX_DIGITS) return DECLINED;
    if (at + 1 < end && byteAt(at) === POINT) at++;
    for (let place: u32 = 0; place < this.decimals; place++) {
      micros = micros * 10 + (at < end && digitAt(at) <= 9 ? digitAt(at++) : 0);
    }
    if (negative) micros = -micros;
    if (at !== end || !inKnownYears(micros / 1000)) return DECLINED;
    store<i64>(to, micros);
    return finish(cell, to, to + 8);
  }
}

@unmanaged
class EpochWriter {
  decimals: u32;

  @inline
  convert(start: usize, _end: usize, cell: usize, to: usize): usize {
    const instant = load<i64>(start);
    let count = <u64>abs(instant);
    let decimals = this.decimals;
    for (; decimals > 0 && count % 10 === 0; decimals--) count /= 10;
    let digits: u32 = 1;
    for (let power: u64 = 10; power <= count; power *= 10) digits++;
    const first = instant < 0 ? put(to, MINUS) : to;
    const end = first + max(digits, decimals + 1) + <u32>(decimals > 0);
    const point = decimals > 0 ? end - decimals - 1 : end;
    for (let at = end - 1; at >= first; at--) {
      put(at, at === point ? POINT : ZERO + <u32>(count % 10));
      if (at !== point) count /= 10;
    }
    return finish(cell, to, end);
  }
}

export function readEpochDates(plan: usize, cells: usize, row: i32, rows: i32, out: usize, to: usize): i32 {
  return convertCells(changetype<EpochReader>(plan), cells, row, rows, out, to);
}

export function writeEpochDates(plan: usize, cells: usize, row: i32, rows: i32, out: usize, to: usize): i32 {
  return convertCells(changetype<EpochWriter>(plan), cells, row, rows, out, to);
}
