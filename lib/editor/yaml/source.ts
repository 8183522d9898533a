// Finds the positions of values in a job file's text.
import {
  CST,
  isCollection,
  isMap,
  isScalar,
  Lexer,
  type Pair,
  type ParsedNode,
  parseDocument,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import type { OptionPath } from '../../columns/errors';

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** An entry of a map or an item of a list, from its key or dash to the end of its value. */
export interface Item extends Span {
  readonly parent: Collection;
  readonly key?: ParsedNode;
  readonly value: ParsedNode | null;
  /** Just past the colon or the dash. */
  readonly afterIndicator: number;
}

/** The form cannot make this change without changing something else. */
export class EditRefused extends Error {}

const lineEndingOf = (text: string): string => /\r?\n/.exec(text)?.[0] ?? '\n';

/** Lexemes that announce something, and are not in the text. */
const MARKERS = ['scalar', 'doc-mode', 'flow-error-end'];

export class Source {
  readonly root: ParsedNode | null;
  readonly lineEnding: string;
  readonly isJson: boolean;

  constructor(readonly text: string) {
    // With this schema every scalar is its text, so that a key such as 007 is found as it is spelled.
    this.root = parseDocument(text, { schema: 'failsafe', keepSourceTokens: true, uniqueKeys: false }).contents;
    this.lineEnding = lineEndingOf(text);
    this.isJson = /^\s*\{\s*"/.test(text);
  }

  /** The items along `path`, as far as they exist in the text. */
  follow(path: OptionPath): Item[] {
    const trail: Item[] = [];
    for (const key of path) {
      const node = trail.length === 0 ? this.root : trail.at(-1)?.value;
      const items = isCollection(node) ? this.itemsOf(node) : [];
      const item = isMap(node) ? items.find((one) => isScalar(one.key) && one.key.value === key) : items[Number(key)];
      if (!item) break;
      trail.push(item);
    }
    return trail;
  }

  itemsOf(parent: Collection): Item[] {
    if (isMap(parent)) return parent.items.map((pair) => this.entryOf(parent, pair));
    const tokens = parent.srcToken?.type === 'block-seq' ? parent.srcToken.items.flatMap(({ start }) => start) : [];
    const dashes = tokens.filter(({ type }) => type === 'seq-item-ind');
    return parent.items.map((value, index) => {
      const dash = dashes[index]?.offset;
      const start = dash ?? value.range[0];
      const afterIndicator = dash === undefined ? start : start + 1;
      return { parent, value, start, afterIndicator, end: this.endOf(value) ?? afterIndicator };
    });
  }

  private entryOf(parent: Collection, { key, value, srcToken }: Pair<ParsedNode, ParsedNode | null>): Item {
    const colon = srcToken?.sep?.find(({ type }) => type === 'map-value-ind');
    const afterIndicator = colon ? colon.offset + 1 : key.range[1];
    return { parent, key, value, start: key.range[0], afterIndicator, end: this.endOf(value) ?? afterIndicator };
  }

  /** Excludes a trailing comment or line ending. Undefined for an omitted value. */
  private endOf(node: ParsedNode | null): number | undefined {
    if (isCollection(node) && !node.flow) return this.itemsOf(node).at(-1)?.end;
    if (!node || node.range[0] === node.range[1]) return undefined;
    return node.range[0] + this.text.slice(node.range[0], node.range[1]).replace(/[ \t\r\n]+$/, '').length;
  }

  /** The comments that start in a span, each from its `#`. */
  commentsIn({ start, end }: Span): Span[] {
    const comments: Span[] = [];
    if (!this.slice({ start, end }).includes('#')) return comments;
    let at = 0;
    let type: CST.TokenType | null = null;
    for (const lexeme of new Lexer().lex(this.text)) {
      type = type === 'scalar' ? null : CST.tokenType(lexeme);
      if (type === 'comment' && at >= start && at < end) comments.push({ start: at, end: this.lineEnd(at) });
      if (!type || !MARKERS.includes(type)) at += lexeme.length;
    }
    return comments;
  }

  lineStart(offset: number): number {
    return this.text.slice(0, offset).lastIndexOf('\n') + 1 || Number(this.text.startsWith('\uFEFF'));
  }

  /** From `offset` up to the line ending. */
  restOfLine(offset: number): string {
    return /^[^\r\n]*/.exec(this.text.slice(offset))?.[0] ?? '';
  }

  lineEnd(offset: number): number {
    return offset + this.restOfLine(offset).length;
  }

  startsLine(offset: number): boolean {
    return this.text.slice(this.lineStart(offset), offset).trim() === '';
  }

  /** The indent that aligns another line with `offset`. */
  indentAt(offset: number): string {
    return this.text.slice(this.lineStart(offset), offset).replace(/\S/g, ' ');
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  /** The spans must be in order and must not overlap. */
  spliced(...changes: (Span & { readonly text: string })[]): string {
    return changes.reduceRight((all, { start, end, text }) => all.slice(0, start) + text + all.slice(end), this.text);
  }
}

/** A textarea turns every line ending into LF. Unchanged lines get theirs back, and new lines get the file's. */
export function withLineEndings(before: string, typed: string): string {
  const old = before.split(/(?<=\n)/);
  const lines = typed.split(/(?<=\n)/);
  const isKept = (at: number) => old.at(at)?.replace('\r\n', '\n') === lines.at(at);
  const most = Math.min(old.length, lines.length);
  let head = 0;
  while (head < most && isKept(head)) head++;
  let tail = 0;
  while (head + tail < most && isKept(-1 - tail)) tail++;
  const middle = lines.slice(head, lines.length - tail).join('');
  const ending = lineEndingOf(before);
  return [...old.slice(0, head), middle.replaceAll('\n', ending), ...old.slice(old.length - tail)].join('');
}
