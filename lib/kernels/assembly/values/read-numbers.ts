// Text to a number's canonical text: digits, well-placed groups and a point, between a prefix and a suffix.
import { append } from '../cell';
import {
  afterAll,
  beforeAll,
  byteAt,
  digitAt,
  digitStops,
  digitsEnd,
  LONGEST_NUMBER,
  MINUS,
  POINT,
  put,
  SPACE,
  startsWith,
  ZERO,
} from './ascii';
import { convertCells, DECLINED, finish } from './convert';
import { isPunchedNegative, unpunched } from './overpunch';

/** A number of this many digits fits in 64 bits, unless it starts with a 9. */
const INTEGER_DIGITS: usize = 19;
/** A text of this many digits is the shortest one for its double. */
const DOUBLE_DIGITS: usize = 15;
/** With this many zeros after the point, a double's shortest text has an exponent. */
const EXPONENT_ZEROS: usize = 6;
/** Where an overpunched number gets its plain last digit. */
const UNPUNCHED: usize = memory.data(64, 16);

@unmanaged
class Affixes {
  prefix: usize;
  prefixLength: u32;
  suffix: usize;
  suffixLength: u32;

  @inline
  surround(start: usize, end: usize): bool {
    return (
      start + this.prefixLength + this.suffixLength < end &&
      startsWith(start, end, this.prefix, this.prefixLength) &&
      startsWith(end - this.suffixLength, end, this.suffix, this.suffixLength)
    );
  }
}

@unmanaged
class NumberReader {
  isInteger: u32;
  isDouble: u32;
  /** A number's canonical text fits the mask, and means the same under it. */
  takesCanonical: u32;
  trims: u32;
  overpunch: u32;
  /** Leaves `25.000` to the general path. */
  doubtsPoint: u32;
  positive: Affixes;
  negative: Affixes;
  decimal: usize;
  decimalLength: u32;
  group: usize;
  groupLength: u32;
  groupSize: u32;
  impliedDecimals: u32;

  @inline
  convert(start: usize, end: usize, cell: usize, to: usize): usize {
    return this.takesCanonical && this.accept(start, end, cell) ? to : this.convertMasked(start, end, cell, to);
  }

  convertMasked(start: usize, end: usize, cell: usize, to: usize): usize {
    if (this.trims) {
      start = afterAll(SPACE, start, end);
      end = beforeAll(SPACE, start, end);
      if (start === end) return finish(cell, to, to);
    }
    if (this.overpunch) return this.convertOverpunched(start, end, cell, to);
    let next = this.negative.surround(start, end) ? this.rewrite(start, end, this.negative, put(to, MINUS)) : DECLINED;
    if (next === DECLINED && this.positive.surround(start, end)) next = this.rewrite(start, end, this.positive, to);
    return next !== DECLINED && this.accept(to, next, cell) ? next : DECLINED;
  }

  convertOverpunched(start: usize, end: usize, cell: usize, to: usize): usize {
    if (end - start > LONGEST_NUMBER) return DECLINED;
    const last = byteAt(end - 1);
    const plainEnd = put(append(UNPUNCHED, start, <u32>(end - start)) - 1, unpunched(last));
    const next = this.rewrite(UNPUNCHED, plainEnd, this.positive, isPunchedNegative(last) ? put(to, MINUS) : to);
    return next !== DECLINED && this.accept(to, next, cell) ? next : DECLINED;
  }

  /** Points the cell at text that is canonical, or is so but for zeros at its end. */
  @inline
  accept(start: usize, end: usize, cell: usize): bool {
    if (end - start > LONGEST_NUMBER) return false;
    const first = start + <usize>(byteAt(start) === MINUS);
    const stops = digitStops(first, <u32>(end - first));
    const point = first + ctz(stops);
    if (point === first) return false;
    if (point < end && (byteAt(point) !== POINT || point + 1 === end || popcnt(stops) > 2)) return false;

    let significant = first;
    if (byteAt(first) === ZERO) {
      significant = afterAll(ZERO, min(point + 1, end), end);
      if (point > first + 1 || (significant === end && first > start)) return false;
    }
    if (point < end && this.isInteger | this.isDouble) {
      if (this.doubtsPoint && end - point === 4 && point - first <= 3) return false;
      end = beforeAll(ZERO, point, end);
      if (end === point + 1) end = point;
    }
    if (this.isInteger && (end > point || point - first + <usize>(digitAt(first) === 9) > INTEGER_DIGITS)) return false;
    if (this.isDouble && end > significant) {
      const digits = end - significant - <usize>(significant < point && point < end);
      if (digits > DOUBLE_DIGITS || significant > point + EXPONENT_ZEROS) return false;
    }
    finish(cell, start, end);
    return true;
  }

  /** Writes what stands between the affixes as digits and a point, with no needless zero in front. */
  rewrite(start: usize, end: usize, affixes: Affixes, to: usize): usize {
    start += affixes.prefixLength;
    end -= affixes.suffixLength;
    let at = digitsEnd(start, end);
    if (at === start) return DECLINED;
    const digits = afterAll(ZERO, start, at);
    if (this.impliedDecimals > 0) return at === end ? this.placePoint(digits, end, to) : DECLINED;

    const firstGroup = at - start;
    let next = digits === at ? put(to, ZERO) : append(to, digits, <u32>(at - digits));
    while (firstGroup <= this.groupSize && startsWith(at, end, this.group, this.groupLength)) {
      const from = at + this.groupLength;
      at = digitsEnd(from, end);
      if (at - from !== this.groupSize) return DECLINED;
      next = append(next, from, this.groupSize);
    }
    if (at === end) return next;
    if (!startsWith(at, end, this.decimal, this.decimalLength)) return DECLINED;
    at += this.decimalLength;
    return append(put(next, POINT), at, <u32>(end - at));
  }

  placePoint(start: usize, end: usize, to: usize): usize {
    const decimals = min(<u32>(end - start), this.impliedDecimals);
    const point = end - decimals;
    to = put(point === start ? put(to, ZERO) : append(to, start, <u32>(point - start)), POINT);
    for (let zeros = decimals; zeros < this.impliedDecimals; zeros++) to = put(to, ZERO);
    return append(to, point, decimals);
  }
}

export function readNumbers(plan: usize, cells: usize, row: i32, rows: i32, out: usize, to: usize): i32 {
  return convertCells(changetype<NumberReader>(plan), cells, row, rows, out, to);
}
