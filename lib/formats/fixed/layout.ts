// Where a fixed-width line's fields lie, and what to make of a line of another length.
import { quote } from '../../columns/errors';
import { looseName } from '../../columns/names';
import type { RowError } from '../../columns/row-errors';
import { codePoints } from '../../values/text/text';
import type { ReadField } from '../input-format';

interface PositionedField extends ReadField {
  /** In code points; `to` is excluded. */
  readonly from: number;
  readonly to: number;
}

const NUMBER = /^ *[-+]?[\d.,]+$/;

export const isBlank = (line: string): boolean => /^ *$/.test(line);

export class LineLayout {
  readonly widths: readonly number[];
  readonly length: number = 0;
  private readonly fields: PositionedField[] = [];

  constructor(fields: readonly ReadField[]) {
    this.widths = fields.map(({ width = 0 }) => width);
    for (const field of fields) {
      this.fields.push({ ...field, from: this.length, to: this.length + (field.width ?? 0) });
      this.length += field.width ?? 0;
    }
  }

  /** Whether each field holds its own name, or as much of it as fits. */
  isHeader(line: string): boolean {
    const characters = [...line];
    return this.fields.every(({ name, aliases = [], from, to }) => {
      const shown = looseName(characters.slice(from, to).join(''));
      return shown !== '' && [name, ...aliases].some((spelling) => looseName(spelling).startsWith(shown));
    });
  }

  /** For a line that is too long or too short. Undefined if it can only have lost trailing spaces. */
  errorOf(line: string): RowError | undefined {
    const length = codePoints(line);
    const error = (hint: string, column?: string): RowError => ({
      code: 'line-length',
      column,
      reason: `the line has ${length} characters, and the widths add up to ${this.length}; ${hint}`,
    });
    if (length > this.length) {
      const filler = `the rest is spaces, so a field has shifted, or fields needs a filler of width ${length - this.length}`;
      const isPadded = isBlank(line.slice(this.length - length));
      return error(isPadded ? filler : 'check each width, and list any filler as a field too');
    }
    if (isBlank(line)) return undefined;

    const unfinished = this.fields.filter(({ to }) => to > length);
    const { name, type, from } = unfinished[0] as PositionedField;
    const characters = [...line];
    const stub = characters.slice(from).join('');
    const isShifted = Buffer.byteLength(line) === this.length && /\P{ASCII}/u.test(characters.slice(0, from).join(''));
    if (isShifted) return error('it has that many bytes, but a width counts characters; check encoding');
    if (line.endsWith(' ')) return error('look for a cut line, or check each width');
    if (stub !== '' && (type ? type !== 'string' : NUMBER.test(stub))) {
      const orText = type ? '' : ', or set type: string if it is text';
      return error(`${quote(stub)} may be only the start of its value; fill the line to its length${orText}`, name);
    }
    const lost = unfinished.find((field) => field.type && field.type !== 'string' && !field.optional);
    return lost && error('look for a cut line, or set optional: true if this field may be left off', lost.name);
  }
}
