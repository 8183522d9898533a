import { quote } from '../../columns/errors';
import type { Vector } from '../../columns/vector';
import type { Address } from '../../kernels/heap';
import { MAX_JSON_LEVELS } from '../../values/text/json';
import { codePoints } from '../../values/text/text';

/** A member is a cell for its key and one for its value, and takes at least `"":0,` in the text. */
export const MEMBER_BYTES = 16;
const SHORTEST_MEMBER = 5;
const SHOWN_BYTES = 24;
/** The kernel gives this in place of an error's address. */
const TOO_DEEP = 1;

/** The members of a batch of lines, in scratch memory. A line that is not a JSON object has none. */
export class ScannedObjects {
  readonly members: Address;
  /** For each row, the address after its last member. */
  readonly ends: Address;
  readonly wrongLines: number;
  private readonly errors: Address;

  constructor(readonly lines: Vector) {
    const { heap, rows, cells, byteBound } = lines;
    this.members = heap.scratch(Math.ceil(byteBound / SHORTEST_MEMBER) * MEMBER_BYTES);
    this.ends = heap.scratch(rows * 4);
    this.errors = heap.scratch(rows * 4);
    const text = heap.scratch(byteBound);
    this.wrongLines = heap.kernels.scanObjects(
      cells,
      rows,
      MAX_JSON_LEVELS,
      this.members,
      this.ends,
      this.errors,
      text,
    );
  }

  get end(): Address {
    const { heap, rows } = this.lines;
    return rows === 0 ? this.members : heap.word(this.ends, rows - 1);
  }

  /** Why the line is not a JSON object; undefined if it is one. */
  reason(row: number): string | undefined {
    const { lines } = this;
    const at = lines.heap.word(this.errors, row);
    if (at === 0) return undefined;
    if (at === TOO_DEEP) return `a value has more than ${MAX_JSON_LEVELS} levels, which is the limit`;
    const end = lines.start(row) + lines.length(row);
    const before = lines.heap.bytes.toString('utf8', lines.start(row), Math.min(at, end));
    const rest = lines.heap.bytes.toString('utf8', at, Math.min(end, at + SHOWN_BYTES));
    if (before.trim() === '')
      return `the line starts with ${quote(rest)}; each line must be one JSON object, in braces`;
    if (at >= end) return 'the line ends before its object does; look for a cut line, or an unescaped line break';
    const half = /^\\ud[89a-f][\da-f]{2}/i.exec(rest)?.[0];
    if (half) return `${half} is half of a surrogate pair, and no character; the text was cut inside one`;
    return `the line is not valid JSON from character ${codePoints(before) + 1}, at ${quote(rest)}; correct it there`;
  }
}
