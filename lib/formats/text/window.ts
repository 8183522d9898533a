import { isUtf8 } from 'node:buffer';
import type { ErrorCode } from '../../columns/codes';
import { DataError } from '../../columns/errors';
import type { Address, Block, Heap } from '../../kernels/heap';

export const LF = 10;
export const CR = 13;

/** What a spreadsheet leaves in a row with nothing in it. */
const EMPTY_ROW_BYTES = new Set(Buffer.from(' \t,;|\r\n'));

const MAX_BYTES_BEFORE_TURN = 256 << 10;

interface WindowOptions {
  readonly path: string;
  readonly encoding: string;
  readonly recordBytes: number;
  /** The least that `fill` adds, until the text ends. */
  readonly fillBytes: number;
  /** The byte of the text to begin at, and the line that starts there. */
  readonly offset?: number;
  readonly line?: number;
  /** The chunks start at `offset`, and not at the top. */
  readonly ranged?: boolean;
  /** Holds back the last line that is not empty, which may be a trailer. `heldText` returns it. */
  readonly holdsLastLine?: boolean;
  readonly turn?: Promise<void>;
}

/**
 * The part of a text that is in the heap and not yet consumed: from `start` to `end`.
 * It is valid UTF-8, and never ends between a CR and its LF.
 */
export class TextWindow {
  start: Address;
  end: Address;
  /** The line that `start` is on, and how many bytes of the text lie before it. */
  line: number;
  offset: number;
  /** Nothing will follow `end`. */
  atEnd = false;

  private block: Block;
  private valid: Address;
  private filled: Address;
  private invalid = false;
  private toSkip: number;
  private rest: Uint8Array = new Uint8Array();
  private readonly chunks: AsyncIterator<Uint8Array>;

  constructor(
    readonly heap: Heap,
    chunks: AsyncIterable<Uint8Array>,
    private readonly options: WindowOptions,
  ) {
    this.chunks = chunks[Symbol.asyncIterator]();
    this.block = heap.reserve(options.fillBytes);
    this.start = this.end = this.valid = this.filled = this.block.address;
    this.offset = options.offset ?? 0;
    this.toSkip = options.ranged ? 0 : this.offset;
    this.line = options.line ?? 1;
  }

  /** Whether `fill` would add text without throwing. */
  get canFill(): boolean {
    return !this.atEnd && !this.invalid && !this.overflows;
  }

  /** `end`, or the address of `offset` if that comes first. It too is never between a CR and its LF. */
  endBy(offset: number): Address {
    const address = this.start + offset - this.offset;
    if (address >= this.end) return this.end;
    return this.heap.bytes[address - 1] === CR ? address - 1 : address;
  }

  consume(to: Address, lines: number): void {
    this.offset += to - this.start;
    this.line += lines;
    this.start = to;
  }

  /** Adds text, for a caller that found no whole record. Addresses in the window change. */
  async fill(): Promise<void> {
    if (this.overflows) throw this.tooLong();
    if (this.invalid) throw this.notInEncoding();
    // Doubling keeps the rescans of one long record linear.
    const wanted = Math.max(this.options.fillBytes, this.filled - this.start);
    if (wanted > MAX_BYTES_BEFORE_TURN) await this.options.turn;
    this.makeRoom(2 * wanted);
    const exhausted = await this.pull(this.filled + wanted, this.filled + 2 * wanted);
    this.validate(exhausted);
    this.atEnd = exhausted && !this.invalid;
    const mayAwaitLF = !exhausted && !this.invalid && this.valid > this.start && this.heap.bytes[this.valid - 1] === CR;
    this.end = this.options.holdsLastLine ? this.startOfLastLine() : mayAwaitLF ? this.valid - 1 : this.valid;
  }

  /** The held line and the empty ones after it, once `atEnd`. */
  heldText(): string {
    return this.heap.bytes.toString('utf8', this.end, this.valid);
  }

  /** An error at the line of `start`, or so many lines below it. */
  error(code: ErrorCode, reason: string, linesBelow = 0): DataError {
    return new DataError(code, reason, { path: this.options.path, line: this.line + linesBelow });
  }

  tooLong(): DataError {
    const hint = 'look for an unclosed quote or a missing line end, or raise limits.recordBytes';
    return this.error('limit', `the record has more than ${this.options.recordBytes} bytes; ${hint}`);
  }

  async close(): Promise<void> {
    this.heap.release(this.block);
    await this.chunks.return?.();
  }

  private get overflows(): boolean {
    // The held line has its line end too.
    return Math.max(this.end - this.start, this.valid - this.end - 2) > this.options.recordBytes;
  }

  private makeRoom(bytes: number): void {
    const { heap, start, filled } = this;
    const old = this.block;
    if (filled - start + bytes > old.size) this.block = heap.reserve(filled - start + bytes);
    heap.bytes.copyWithin(this.block.address, start, filled);
    if (this.block !== old) heap.release(old);
    const shift = this.block.address - start;
    this.start += shift;
    this.valid += shift;
    this.filled += shift;
  }

  /** Returns whether the text has ended. */
  private async pull(least: Address, most: Address): Promise<boolean> {
    while (this.filled < least) {
      if (this.rest.length === 0) {
        const next = await this.chunks.next();
        if (next.done) return true;
        this.rest = next.value.subarray(this.toSkip);
        this.toSkip -= next.value.length - this.rest.length;
      }
      const taken = this.rest.subarray(0, most - this.filled);
      this.heap.bytes.set(taken, this.filled);
      this.filled += taken.length;
      this.rest = this.rest.subarray(taken.length);
    }
    return false;
  }

  private validate(exhausted: boolean): void {
    const { bytes } = this.heap;
    let end = this.filled;
    // The last character may still lack bytes.
    while (!exhausted && end > Math.max(this.valid, this.filled - 4) && (bytes[end - 1] as number) >= 0x80) {
      if ((bytes[--end] as number) >= 0xc0) break;
    }
    const fresh = bytes.subarray(this.valid, end);
    this.invalid = !isUtf8(fresh);
    this.valid += this.invalid ? validLength(fresh) : fresh.length;
  }

  private startOfLastLine(): Address {
    const { bytes } = this.heap;
    let at = this.valid;
    // A line with invalid bytes is not empty, so every line before it may be read.
    while (!this.invalid && at > this.start && EMPTY_ROW_BYTES.has(bytes[at - 1] as number)) at--;
    while (at > this.start && bytes[at - 1] !== LF && bytes[at - 1] !== CR) at--;
    return at;
  }

  private notInEncoding(): DataError {
    const linesBelow = this.heap.bytes.toString('latin1', this.start, this.valid).split(/\r\n?|\n/).length - 1;
    const hint = 'set encoding to the one that the file was saved in, such as windows-1252 or utf-16';
    return this.error('invalid-encoding', `the bytes are not valid ${this.options.encoding}; ${hint}`, linesBelow);
  }
}

/** Decoding changes nothing before the first invalid byte. */
function validLength(bytes: Buffer): number {
  const decoded = Buffer.from(bytes.toString());
  const differs = bytes.findIndex((byte, index) => byte !== decoded[index]);
  return differs < 0 ? bytes.length : differs;
}
