// The general parser: one record at a time, in any dialect. It takes the records that the kernel stops at.
//
// Where RFC 4180 is silent or strict: LF, CRLF and CR all end a line; a quote inside an unquoted field is text;
// spaces around a quoted field are passed over; other text after its closing quote makes the record a bad row.
import type { Address, Heap } from '../../kernels/heap';
import { CR, LF, LINE_BREAKS, type LineEnds } from './lines';
import type { TextWindow } from './window';

const SPACE = 32;

/** With no separator and no enclosure, a record is just a line. */
export interface Dialect {
  readonly separator: string;
  readonly enclosure: string;
  /** The enclosure unless given, so that quotes are doubled. */
  readonly escape?: string;
  /** The escape also works outside quotes, and before a separator or a line break. */
  readonly escapeUnquoted?: boolean;
  /** If false, a line break ends a record even inside quotes. */
  readonly multiline?: boolean;
  /** One space after a separator is passed over. */
  readonly spaced?: boolean;
  readonly comment?: string;
  readonly lineEnds?: LineEnds;
}

interface Field {
  readonly start: Address;
  readonly end: Address;
  readonly escaped: boolean;
  readonly lineBreaks: number;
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
  /** A comment line, which has no fields. */
  readonly comment: boolean;
  /** Nothing follows the last separator. */
  readonly endsEmpty: boolean;
  /** The first field whose quote does not close on its line, where it must. The quote is then taken as text. */
  readonly strayQuote: number | undefined;
  /** The first field with text after its closing quote. */
  readonly strayText: number | undefined;
}

export class RecordParser {
  private readonly separator: Buffer;
  private readonly enclosure: Buffer;
  private readonly escape: Buffer;
  private readonly comment: Buffer;
  /** What an escape makes literal. */
  private readonly escapable: readonly Buffer[];
  private readonly lineEnds: LineEnds;

  constructor(
    private readonly heap: Heap,
    private readonly dialect: Dialect,
    private readonly keptFields: number,
  ) {
    this.separator = Buffer.from(dialect.separator);
    this.enclosure = Buffer.from(dialect.enclosure);
    this.escape = Buffer.from(dialect.escape ?? dialect.enclosure);
    this.comment = Buffer.from(dialect.comment ?? '');
    this.lineEnds = dialect.lineEnds ?? LINE_BREAKS;
    const breaks = dialect.multiline === false ? [] : ['\r\n', '\r', '\n'];
    const others = dialect.escapeUnquoted ? [dialect.separator, ...breaks] : [];
    this.escapable = [this.enclosure, this.escape, ...others.map((text) => Buffer.from(text))];
  }

  /** `incomplete` asks for more text; `unclosed` means that the text ended inside quotes. */
  parse(text: Pick<TextWindow, 'end' | 'atEnd'>, start: Address): ParsedRecord | 'incomplete' | 'unclosed' {
    const { end: limit, atEnd } = text;
    const { bytes } = this.heap;
    const { multiline, spaced } = this.dialect;
    const fields: Field[] = [];
    const comment = this.matches(this.comment, start, limit);
    let [at, lines, fieldCount, blank, endsEmpty] = [start, 1, 0, !comment, false];
    let strayText: number | undefined;
    let strayQuote: number | undefined;
    // Where quotes must close.
    const reach = comment || multiline === false ? this.lineEnd(start, limit) : limit;
    if (comment) at = reach;
    while (!comment) {
      const opening = this.afterSpaces(at, limit);
      const opens = strayQuote === undefined && this.matches(this.enclosure, opening, limit);
      let field = opens ? this.enclosedField(opening + this.enclosure.length, reach) : undefined;
      if (field) {
        const after = this.afterSpaces(field.end + this.enclosure.length, limit);
        at = this.fieldEnd(after, limit);
        if (at > after) strayText ??= fieldCount;
        blank = endsEmpty = false;
      } else {
        if (opens && multiline !== false) return atEnd ? 'unclosed' : 'incomplete';
        if (opens) strayQuote = fieldCount;
        field = this.plainField(at, limit);
        at = field.end;
        endsEmpty = opening === at;
        blank &&= endsEmpty;
      }
      lines += field.lineBreaks;
      if (fieldCount++ < this.keptFields) fields.push(field);
      if (!this.matches(this.separator, at, limit)) break;
      at += this.separator.length;
      if (spaced && at < limit && bytes[at] === SPACE) at++;
    }
    if (at === limit && !atEnd) return 'incomplete';
    const next = Math.min(limit, at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1));
    return { start, end: at, next, lines, fieldCount, fields, blank, comment, endsEmpty, strayText, strayQuote };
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

  private enclosedField(start: Address, limit: Address): Field | undefined {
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
      if (bytes[at] === CR || bytes[at] === LF) lineBreaks++;
    }
    return undefined;
  }

  private plainField(start: Address, limit: Address): Field {
    let [end, escaped, lineBreaks] = [this.fieldEnd(start, limit), false, 0];
    const { bytes } = this.heap;
    for (let at = start; this.dialect.escapeUnquoted && at < end; at++) {
      const literal = bytes[at] === this.escape[0] ? this.escapedAt(at, limit) : 0;
      if (literal === 0) continue;
      escaped = true;
      at += this.escape.length + literal - 1;
      if (bytes[at] === CR || bytes[at] === LF) lineBreaks++;
      if (at >= end) end = this.fieldEnd(at + 1, limit);
    }
    return { start, end, escaped, lineBreaks };
  }

  /** The length of what an escape at `at` makes literal, or 0. */
  private escapedAt(at: Address, limit: Address): number {
    if (!this.matches(this.escape, at, limit)) return 0;
    for (const token of this.escapable) if (this.matches(token, at + this.escape.length, limit)) return token.length;
    return 0;
  }

  private fieldEnd(from: Address, limit: Address): Address {
    const { bytes } = this.heap;
    const { cr, lf } = this.lineEnds;
    const first = this.separator[0] ?? lf;
    for (let at = from; at < limit; at++) {
      const byte = bytes[at];
      if (byte === lf || byte === cr || (byte === first && this.matches(this.separator, at, limit))) return at;
    }
    return limit;
  }

  private lineEnd(from: Address, limit: Address): Address {
    const { bytes } = this.heap;
    const { cr, lf } = this.lineEnds;
    let at = from;
    while (at < limit && bytes[at] !== lf && bytes[at] !== cr) at++;
    return at;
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
