// Everything in a part that is not a row, as stored bytes.
import { DataError, JobError, quote } from '../columns/errors';
import type { OutputOptions } from '../job/schema/output';
import { framingLines } from '../values/split-rule';
import type { Charset } from '../values/text/charset';
import { NO_ROWS, type Part, type PartId, type PartTotals } from './parts';
import type { SummaryLine } from './summary-line';

interface FrameLines {
  readonly names?: string;
  readonly leader?: SummaryLine;
  readonly trailer?: SummaryLine;
}

export const lineEndingOf = (options: OutputOptions): string => (options.lineEnding === 'crlf' ? '\r\n' : '\n');

export class Frame {
  /** After everything else in the last part. */
  readonly ending: Buffer;
  readonly lineEnding: Buffer;
  readonly bom: Buffer;
  readonly header: Buffer;
  readonly footer: Buffer;

  constructor(
    private readonly options: OutputOptions,
    private readonly lines: FrameLines,
    private readonly charset: Charset | undefined,
  ) {
    const { header, footer, endingLine = '', recordLength, encoding } = options;
    const names = header || footer ? lines.names : undefined;
    // These two charsets have no byte order without the mark.
    const bom = options.bom || /^utf-?(16|32)$/i.test(encoding) ? '\ufeff' : '';
    if (bom && charset && !/^(utf|ucs|gb18030)/i.test(encoding))
      throw JobError.at(['bom'], 'invalid-option', `${encoding} has no byte order mark`);
    for (const text of [names, endingLine, options.leader, options.trailer]) charset?.require(text ?? '');
    this.bom = this.encode(bom);
    this.ending = this.encode(endingLine);
    this.lineEnding = this.encode(lineEndingOf(options));
    const namesLine = this.encode(names === undefined ? '' : names + lineEndingOf(options));
    const length = namesLine.length - this.lineEnding.length;
    if (names !== undefined && recordLength !== undefined && length !== recordLength) {
      const message = `is ${recordLength}, but the line of column names has ${length} bytes`;
      throw JobError.at(['recordLength'], 'invalid-option', message);
    }
    this.header = namesLine.subarray(0, header ? undefined : 0);
    this.footer = namesLine.subarray(0, footer ? undefined : 0);
  }

  /** What comes before a part's rows. */
  opening(id: PartId): Buffer {
    return Buffer.concat([this.bom, this.summary('leader', id, NO_ROWS), this.header]);
  }

  closing(id: PartId, totals: PartTotals): Buffer {
    return Buffer.concat([this.footer, this.summary('trailer', id, totals)]);
  }

  /** What comes after the rows of a part that has been cut. */
  endOf(part: Part): Buffer {
    return Buffer.concat([this.closing(part.id, part), ...(part.isLast ? [this.ending] : [])]);
  }

  summary(kind: 'leader' | 'trailer', { index }: PartId, { rows, sums }: PartTotals): Buffer {
    const text = this.lines[kind]?.({ part: index + 1, rows, lines: rows + framingLines(this.options), sums });
    if (text === undefined) return Buffer.alloc(0);
    const refusal = this.charset?.refusal(text);
    if (refusal) throw new DataError('unencodable', `the ${kind} ${refusal}`);
    const line = this.encode(text);
    const { recordLength = line.length } = this.options;
    if (line.length > recordLength) {
      const reason = `the ${kind} ${quote(text)} has ${line.length} bytes, and recordLength is ${recordLength}`;
      throw new DataError('record-length', reason);
    }
    return Buffer.concat([line, Buffer.alloc(recordLength - line.length, this.encode(' ')), this.lineEnding]);
  }

  private encode(text: string): Buffer {
    return this.charset?.encode(text) ?? Buffer.from(text);
  }
}
