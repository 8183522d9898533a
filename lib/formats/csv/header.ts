// Finds a CSV file's header line, its separator and its column names.
import { quote } from '../../columns/errors';
import { firstDuplicate, listNames, NameIndex } from '../../columns/names';
import type { InspectContext, ReadOptions } from '../input-format';
import { type Head, type HeadLine, TITLE_LINES } from '../text/head';
import { type ParsedRecord, RecordParser } from '../text/record-parser';
import { commonestSeparators, declaredSeparator, isEmptyRow } from './separator';

export interface Header {
  readonly separator: string;
  readonly names: readonly string[];
  /** Columns after the last name. */
  readonly nameless: number;
  /** Its line, if it lacks the expected columns. */
  readonly doubtful?: number;
}

export class HeaderFinder {
  private separator: string | undefined;

  constructor(
    private readonly head: Head,
    private readonly options: ReadOptions,
    private readonly context: InspectContext,
  ) {
    this.separator = options.separator;
  }

  /** Leaves `head` at the first line of data. Undefined if the file holds nothing. */
  async find(): Promise<Header | undefined> {
    const { head, options } = this;
    const top = await head.peekLine();
    const declared = top && declaredSeparator(top.text);
    if (top && declared) head.skip(top);
    this.separator ??= declared;
    await head.skipLeadingLines();
    if (options.header === false) return this.positional();
    if (!(await head.skipEmptyLines((text) => isEmptyRow(text, this.separator)))) return undefined;

    const lines = await head.peekLines(1 + TITLE_LINES);
    const titles = this.titlesIn(lines);
    for (const title of lines.slice(0, titles ?? 0)) head.skip(title, isEmptyRow(title.text, this.separator));
    if (titles) head.warnOfTitles(head.window.line);
    const doubtful = titles === undefined ? head.window.line : undefined;
    if (this.separator === undefined && !titles) this.warnOfSingleColumn(lines);
    return { ...(await this.readNames()), doubtful };
  }

  private async positional(): Promise<Header | undefined> {
    const { head, options } = this;
    const names = options.fields.map((field) => field.name);
    // With a single column, whatever looks like a separator is more likely part of the value.
    if (names.length === 1) this.separator ??= ',';
    const isEmpty = (text: string) => options.skipEmptyRows && isEmptyRow(text, this.separator);
    if (!(await head.skipEmptyLines(isEmpty))) return undefined;
    const lines = await head.peekLines(1 + TITLE_LINES);
    const first = lines.find((line) => line.text.trim() !== '') ?? (lines[0] as HeadLine);
    return { separator: this.separatorAt(first.start), names, nameless: 0 };
  }

  /** How many title lines lie above the header. Undefined if no line has the expected columns. */
  private titlesIn(lines: readonly HeadLine[]): number | undefined {
    if (this.context.expected.length === 0) return 0;
    const candidates = this.options.skipLines === undefined ? lines : lines.slice(0, 1);
    const index = candidates.findIndex((line) =>
      this.separatorsAt(line.start).some((separator) => this.hasExpected(line, separator)),
    );
    return index < 0 ? undefined : index;
  }

  private hasExpected(line: HeadLine, separator: string): boolean {
    const parser = this.parserFor(separator);
    const record = parser.parse(this.head.window, line.start);
    if (typeof record === 'string') return false;
    const names = new NameIndex(this.namesOf(parser, record));
    return this.context.expected.every((spellings) => spellings.some((name) => names.find(name) !== undefined));
  }

  /** A title above the header reads as a file of one column, with no error to show for it. */
  private warnOfSingleColumn(lines: readonly HeadLine[]): void {
    const [first, ...below] = lines
      .filter((line) => !isEmptyRow(line.text, undefined))
      .map((line) => commonestSeparators(this.head.window, line.start, this.options.enclosure)[0]);
    const last = below.at(-1);
    if (first !== undefined || last === undefined || below.length < 2 || below.at(-2) !== last) return;
    const text = `has one column, but its rows hold ${quote(last)}; if a title stands above the header, set skipLines`;
    this.context.warn('one-column', text);
  }

  private async readNames(): Promise<Header> {
    const { window } = this.head;
    const separator = this.separatorAt(window.start);
    const parser = this.parserFor(separator);
    const record = (await this.head.peekRecord(parser)) as ParsedRecord;
    const { columns } = this.context.limits;
    if (record.strayText !== undefined) {
      throw window.error(
        'bad-header',
        `name ${record.strayText + 1} of the header has text after its closing quote; check separator and skipLines`,
      );
    }
    const all = this.namesOf(parser, record);
    const names = all.slice(0, all.findLastIndex((name) => name !== '') + 1);
    if (record.fieldCount > columns + (names.length > columns ? 0 : 1)) {
      const reason = `the header has ${record.fieldCount} columns, and the limit is ${columns}; raise limits.columns`;
      throw window.error('limit', reason);
    }
    if (names.length === 0)
      throw window.error('bad-header', 'the header names no column; set skipLines, or header: false with fields');
    const twice = firstDuplicate(names);
    if (twice !== undefined) {
      const hint = 'rename one, or name them all with header: false, skipLines and fields';
      const reason = `two columns ${twice === '' ? 'have no name' : `are named ${quote(twice)}`}; ${hint}`;
      throw window.error('duplicate-column', reason);
    }
    window.consume(record.next, record.lines);
    return { separator, names, nameless: all.length - names.length };
  }

  private separatorsAt(start: number): string[] {
    if (this.separator !== undefined) return [this.separator];
    const commonest = commonestSeparators(this.head.window, start, this.options.enclosure);
    return commonest.length > 0 ? commonest : [','];
  }

  private separatorAt(start: number): string {
    const separators = this.separatorsAt(start);
    if (separators.length === 1) return separators[0] as string;
    const reason = `${listNames(separators)} are equally common in this line; set separator to the right one`;
    throw this.head.window.error('ambiguous-separator', reason);
  }

  private parserFor(separator: string): RecordParser {
    return new RecordParser(this.context.heap, { ...this.options, separator }, this.context.limits.columns + 1);
  }

  private namesOf(parser: RecordParser, record: ParsedRecord): string[] {
    const { heap } = this.context;
    const mark = heap.mark();
    const names = record.fields.map((field) => parser.text(field).trim());
    heap.rewind(mark);
    return names;
  }
}
