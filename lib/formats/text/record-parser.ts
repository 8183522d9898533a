// The general parser: one record at a time, in any dialect. It takes the records that the kernel stops at.
//
// Where RFC 4180 is silent or strict: LF, CRLF and CR all end a line; a quote inside an unquoted field is text;
// spaces around a quoted field are passed over; other text after its closing quote makes the record a bad row.
import type { Address, Heap } from '../../kernels/heap';
import { CR, LF, type TextWindow } from './window';

const SPACE = 32;

/** With no separator and no enclosure, a record is just a line. */
export interface Dialect {
  readonly separator: string;
  readonly enclosure: string;
  /** The enclosure unless given, so that quotes are doubled. */
  readonly escape?: string;
}

interface Field {
  readonly start: Address;
  readonly end: Address;
  readonly escaped: boolean;
}

export interface ParsedRecord {
  readonly start: Address;
  /** Before the line end, and after it. */
  readonly end: Address;
  readonly next: Address;
  /** More than one if a field holds line breaks. */
  readonly lines: number;
  readonly fieldCount: number;
  /** Only the first `keptFields`. */
  readonly fields: readonly Field[];
  /** Only spaces and separators. */
  readonly blank: boolean;
  /** The first field with text after its closing quote. */
  readonly strayText: number | undefined;
}

export class RecordParser {
  private readonly separator: Buffer;
  private readonly enclosure: Buffer;
  private readonly escape: Buffer;

  constructor(
    private readonly heap: Heap,
    dialect: Dialect,
    private readonly keptFields: number,
  ) {
    this.separator = Buffer.from(dialect.separator);
    this.enclosure = Buffer.from(dialect.enclosure);
    this.escape = Buffer.from(dialect.escape ?? dialect.enclosure);
  }

  /** `incomplete` asks for more text; `unclosed` means that the text ended inside quotes. */
  parse(text: Pick<TextWindow, 'end' | 'atEnd'>, start: Address): ParsedRecord | 'incomplete' | 'unclosed' {
    const { end: limit, atEnd } = text;
    const { bytes } = this.heap;
    const fields: Field[] = [];
    let [at, lines, fieldCount, blank] = [start, 1, 0, true];
    let strayText: number | undefined;
    for (;;) {
      const opening = this.afterSpaces(at, limit);
      let field: Field;
      if (this.matches(this.enclosure, opening, limit)) {
        const enclosed = this.enclosedField(opening + this.enclosure.length, limit);
        if (!enclosed) return atEnd ? 'unclosed' : 'incomplete';
        const after = this.afterSpaces(enclosed.end + this.enclosure.length, limit);
        at = this.fieldEnd(after, limit);
        if (at > after) strayText ??= fieldCount;
        lines += enclosed.lineBreaks;
        blank = false;
        field = enclosed;
      } else {
        field = { start: at, end: this.fieldEnd(opening, limit), escaped: false };
        at = field.end;
        blank &&= opening === at;
      }
      if (fieldCount++ < this.keptFields) fields.push(field);
      if (!this.matches(this.separator, at, limit)) break;
      at += this.separator.length;
    }
    if (at === limit && !atEnd) return 'incomplete';
    const next = Math.min(limit, at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1));
    return { start, end: at, next, lines, fieldCount, fields, blank, strayText };
  }

  /** A field's value. One with escapes is rewritten in scratch memory. */
  cell({ start, end, escaped }: Field): [start: Address, length: number] {
    if (!escaped) return [start, end - start];
    const value = this.heap.packedScratch(end - start);
    const { bytes } = this.heap;
    let to = value;
    for (let at = start; at < end; ) {
      const literal = this.escapedAt(at, end);
      if (literal > 0) at += this.escape.length;
      for (let left = Math.max(literal, 1); left > 0; left--) bytes[to++] = bytes[at++] as number;
    }
    return [value, to - value];
  }

  text(field: Field): string {
    const [start, length] = this.cell(field);
    return this.heap.bytes.toString('utf8', start, start + length);
  }

  private enclosedField(start: Address, limit: Address): (Field & { lineBreaks: number }) | undefined {
    const { bytes } = this.heap;
    let [escaped, lineBreaks] = [false, 0];
    for (let at = start; at < limit; at++) {
      const byte = bytes[at];
      if (byte === CR || (byte === LF && bytes[at - 1] !== CR)) lineBreaks++;
      if (byte !== this.escape[0] && byte !== this.enclosure[0]) continue;
      const literal = this.escapedAt(at, limit);
      if (literal === 0 && this.matches(this.enclosure, at, limit)) return { start, end: at, escaped, lineBreaks };
      if (literal === 0) continue;
      escaped = true;
      at += this.escape.length + literal - 1;
    }
    return undefined;
  }

  /** The length of the enclosure or escape that an escape at `at` makes literal, or 0. */
  private escapedAt(at: Address, limit: Address): number {
    if (!this.matches(this.escape, at, limit)) return 0;
    const after = at + this.escape.length;
    if (this.matches(this.enclosure, after, limit)) return this.enclosure.length;
    return this.matches(this.escape, after, limit) ? this.escape.length : 0;
  }

  private fieldEnd(from: Address, limit: Address): Address {
    const { bytes } = this.heap;
    const first = this.separator[0] ?? LF;
    for (let at = from; at < limit; at++) {
      const byte = bytes[at];
      if (byte === LF || byte === CR || (byte === first && this.matches(this.separator, at, limit))) return at;
    }
    return limit;
  }

  private afterSpaces(from: Address, limit: Address): Address {
    let at = from;
    while (at < limit && this.heap.bytes[at] === SPACE && !this.matches(this.separator, at, limit)) at++;
    return at;
  }

  private matches(token: Buffer, at: Address, limit: Address): boolean {
    if (token.length === 0 || at + token.length > limit) return false;
    const { bytes } = this.heap;
    for (let i = 0; i < token.length; i++) if (bytes[at + i] !== token[i]) return false;
    return true;
  }
}
