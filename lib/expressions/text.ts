// The operations on text that have kernels. Operators, functions and the `replace` step share them.

import type { Column, Trim } from '../columns/column';
import { quote } from '../columns/errors';
import { BadValue } from '../columns/row-errors';
import type { Vector } from '../columns/vector';
import type { Address, Heap } from '../kernels/heap';
import { type JoinStyle, join } from '../values/text/join';
import { compilePattern } from '../values/text/pattern';
import { pickPieces, splitValues } from '../values/text/pieces';
import { codePoints, pad, rowsLongerThan, trim } from '../values/text/text';
import { columnWise, rowWise, tooLong, withinLimit } from './row-wise';
import type { Selection } from './selection';
import { bytesPerRow, integerTerm, settleEmpty, type Term, typed } from './term';

const STRING = typed('string');

/** Joins text. Whether a null operand makes the result null is up to the caller. */
export function joined(texts: readonly Vector[], selection: Selection, style: JoinStyle = { separator: '' }): Vector {
  return withinLimit(settleEmpty(join(selection.heap, selection.rows, texts, style), true), selection);
}

export const trimmed = (text: Term, sides: Trim): Term =>
  columnWise(STRING, [text], ([values]) => settleEmpty(trim(values as Vector, sides), true));

const TWO_BYTE_POINTS = 0x800;
const caseTables = { upper: new WeakMap<Heap, Address>(), lower: new WeakMap<Heap, Address>() };

const inCase = (text: string, to: 'upper' | 'lower') => (to === 'upper' ? text.toUpperCase() : text.toLowerCase());

/** For the kernel: the other case of each character of two bytes, where that is one such character too. */
function caseTable(heap: Heap, to: 'upper' | 'lower'): Address {
  const known = caseTables[to].get(heap);
  if (known) return known;
  const { address } = heap.reserve(TWO_BYTE_POINTS * 2);
  for (let point = 0x80; point < TWO_BYTE_POINTS; point++) {
    const changed = inCase(String.fromCharCode(point), to);
    // A capital sigma has another small form at the end of a word.
    const isSimple = changed.length === 1 && Buffer.byteLength(changed) === 2 && (to === 'upper' || changed !== 'σ');
    heap.bytes.writeUInt16LE(isSimple ? changed.charCodeAt(0) : 0, address + point * 2);
  }
  caseTables[to].set(heap, address);
  return address;
}

export function changeCase(text: Term, to: 'upper' | 'lower'): Term {
  return columnWise(STRING, [text], ([operand], selection) => {
    const [{ heap, rows }, values, result] = [selection, operand as Vector, selection.allocate()];
    const [table, room] = [caseTable(heap, to), heap.scratch(values.byteBound)];
    const runFrom = (row: number) =>
      heap.kernels.changeCase(values.cells, to === 'upper', table, row, rows, result.cells);
    heap.kernels.setTextEnd(room);
    for (let row = runFrom(0); row < rows; row = runFrom(row + 1)) result.set(row, inCase(values.text(row), to));
    return result;
  });
}

/** An operation whose kernel takes the cells of each operand. */
function inKernel(
  column: Column,
  args: readonly Term[],
  run: (selection: Selection, cells: Address[], out: Address) => void,
): Term {
  return columnWise(column, args, (operands, selection) => {
    const result = selection.allocate();
    run(
      selection,
      operands.map(({ cells }) => cells),
      result.cells,
    );
    return result;
  });
}

export const lengthOf = (text: Term): Term =>
  inKernel(typed('integer'), [text], ({ heap, rows }, [cells = 0], out) => heap.kernels.measureText(cells, rows, out));

/** In the order of the `searchText` kernel. */
const SEARCHES = ['anywhere', 'start', 'end', 'position'] as const;

export const search = (where: (typeof SEARCHES)[number], text: Term, wanted: Term): Term =>
  inKernel(
    typed(where === 'position' ? 'integer' : 'boolean'),
    [text, wanted],
    ({ heap, rows }, [cells = 0, needles = 0], out) =>
      heap.kernels.searchText(SEARCHES.indexOf(where), cells, needles, rows, out),
  );

/** In the order of the `sliceText` kernel. */
const SLICES = ['middle', 'left', 'right'] as const;
/** More characters than any text has. */
const ALL = 2 ** 30;

/** `start` counts from 1, or from -1 at the end. Only a slice of the middle has one. */
export const sliced = (from: (typeof SLICES)[number], text: Term, count = integerTerm(ALL), start = count): Term =>
  inKernel(
    STRING,
    start === count ? [text, count] : [text, count, start],
    ({ heap, rows }, [cells = 0, counts = 0, starts = counts], out) =>
      heap.kernels.sliceText(SLICES.indexOf(from), cells, starts, counts, rows, out),
  );

/** The piece at `position`, which counts from 1 or from -1. There is empty text past the last. */
export function pieceOf(text: Term, separator: Term, position: Term): Term {
  const { constant } = separator;
  if (typeof constant === 'string' && constant !== '') {
    return columnWise(STRING, [text, position], ([values, positions]) =>
      settleEmpty(pickPieces(splitValues(values as Vector, constant), positions as Vector), true),
    );
  }
  return rowWise(STRING, [text, separator, position], {
    compute: ([value = '', mark = '', at]) =>
      Number(at) === 0 ? '' : (piecesOf(value, mark).at(Number(at) - Number(Number(at) > 0)) ?? ''),
  });
}

/** With no separator, each character is a piece. */
export const piecesOf = (text: string, separator: string): string[] =>
  separator || !text ? text.split(separator || ',') : [...text];

export function replaced(text: Term, old: Term, fresh: Term): Term {
  const [from, to] = [old.constant, fresh.constant];
  const growth =
    typeof to === 'string' && typeof from === 'string' && from
      ? Math.ceil(Buffer.byteLength(to) / Buffer.byteLength(from))
      : undefined;
  // The kernel sets room aside for the worst case.
  if (growth === undefined || growth > 8) {
    return rowWise(STRING, [text, old, fresh], {
      bytes: bytesPerRow([text, fresh], growth),
      compute([value = '', wanted = '', replacement = ''], selection) {
        const pieces = wanted ? value.split(wanted) : [value];
        if ((pieces.length - 1) * replacement.length > selection.maxBytes) throw tooLong(selection);
        return pieces.join(replacement);
      },
    });
  }
  return columnWise(
    STRING,
    [text],
    ([values], selection) => {
      const { heap, rows } = selection;
      const { cells, byteBound } = values as Vector;
      const [a, b, result] = [heap.constant(from as string), heap.constant(to as string), selection.allocate()];
      heap.kernels.setTextEnd(heap.scratch(byteBound * Math.max(1, growth)));
      heap.kernels.replaceText(cells, rows, a.address, a.size, b.address, b.size, result.cells);
      return growth > 1 ? withinLimit(result, selection) : result;
    },
    bytesPerRow([text], Math.max(1, growth)),
  );
}

export function padded(side: 'left' | 'right', text: Term, width: Term, fill: Term): Term {
  const name = side === 'left' ? 'lpad' : 'rpad';
  const known = Math.min(Math.max(0, Number(width.constant ?? 0)), MAX_KERNEL_WIDTH);
  const isSimple =
    typeof fill.constant === 'string' && codePoints(fill.constant) === 1 && String(known) === width.constant;
  return rowWise(STRING, [text, width, fill], {
    bytes: bytesPerRow([text], 1, known),
    compute([value = '', wanted = '', filler = ''], selection) {
      const missing = Math.max(0, Number(wanted)) - codePoints(value);
      if (missing < 0)
        throw new BadValue(
          'does-not-fit',
          `${quote(value)} is longer than the width of ${name}, ${wanted}`,
          'cut it with left or right first',
        );
      if (missing > selection.maxBytes) throw tooLong(selection);
      if (missing > 0 && filler === '') throw new BadValue('bad-value', `${name} cannot fill with empty text`);
      const characters = [...filler];
      const padding =
        missing === 0
          ? ''
          : filler.repeat(Math.floor(missing / characters.length)) +
            characters.slice(0, missing % characters.length).join('');
      return side === 'left' ? padding + value : value + padding;
    },
    kernel: isSimple
      ? ([operand], { heap, rows, cells }) => {
          const values = operand as Vector;
          const filled = pad(values, {
            length: known,
            fill: fill.constant as string,
            align: side === 'left' ? 'right' : 'left',
          });
          heap.kernels.settleEmpty(filled.cells, rows, true, cells);
          heap.kernels.spreadNulls(values.cells, rows, cells);
          const longer = rowsLongerThan(values, known).values();
          return () => longer.next().value ?? rows;
        }
      : undefined,
  });
}

const MAX_KERNEL_WIDTH = 1 << 20;

/** `replacement` is in JavaScript's form, with `$1` for a group. */
export function replacedByPattern(text: Term, pattern: string, flags: string, replacement: string): Term {
  const compiled = compilePattern(pattern, flags);
  const references = replacement.split('$').length - 1;
  return rowWise(STRING, [text], {
    pattern,
    bytes: bytesPerRow([text], 1 + replacement.length),
    compute([value = ''], selection) {
      // Counted first where it may be too long, so that such a text is never made.
      if (compiled.global && (value.length + 1) * (replacement.length + 1) > selection.maxBytes) {
        let added = 0;
        for (const [match] of value.matchAll(compiled)) {
          added +=
            references === 0
              ? replacement.length - match.length
              : Math.max(0, replacement.length - 8 * references - match.length);
          if (added > selection.maxBytes) throw tooLong(selection);
        }
      }
      return value.replace(compiled, replacement);
    },
  });
}
