// Edits a job file's text by replacing only the span of the changed value.
// Printing the whole document again would reformat numbers and lines that nobody touched.
import { isCollection, isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import type { OptionPath } from '../../columns/errors';
import { parseTree } from '../../job/yaml/parse-tree';
import type { Json } from '../../job/yaml/tree';
import { blockLines, type Context, entryLines, inline, itemLines } from '../../job/yaml/write';
import { nodeAt } from './nodes';
import { type Collection, EditRefused, type Item, Source, type Span } from './source';

export type Edit = (text: string) => string;

/** The optional comma and comment after an item on its own line. */
const ITEM_LINE_END = /^\s*(,)?\s*(#.*)?$/;

const notEditable = () =>
  new EditRefused('This comes from a parameter or a YAML alias, or is of another kind. Change it in the YAML.');

const contextOf = (source: Source, { flow }: Collection): Context => (source.isJson ? 'json' : flow ? 'flow' : 'block');

const isEmpty = (node: ParsedNode | null): boolean =>
  isCollection(node) ? node.items.length === 0 : !node || (isScalar(node) && /^(|~|null)$/.test(node.source));

const nested = (path: OptionPath, value: Json): Json =>
  path.reduceRight<Json>((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);

function itemAt(source: Source, path: OptionPath): Item {
  const item = source.follow(path)[path.length - 1];
  if (!item) throw notEditable();
  return item;
}

function replace(source: Source, item: Item, value: Json): string {
  const { parent, value: old, afterIndicator, end } = item;
  const context = contextOf(source, parent);
  const wasBlock = isCollection(old) && !old.flow;
  const wasBeside = old !== null && end > afterIndicator && !wasBlock;
  const below = context === 'block' && isMap(parent) ? blockLines(value) : [];
  if (below.length === 0) {
    const text = inline(value, context, isScalar(old) ? old.type : undefined);
    if (wasBeside) return source.spliced({ start: old.range[0], end, text });
    if (!wasBlock) return source.spliced({ start: afterIndicator, end, text: ` ${text}` });
  }
  // A comment on the key's line stays there.
  const rest = source.restOfLine(wasBlock ? afterIndicator : end);
  const comment = /^\s+#/.test(rest) ? rest : '';
  const newLine = `${source.lineEnding}${source.indentAt(item.start)}  `;
  const text = below.length > 0 ? [comment, ...below].join(newLine) : ` ${inline(value, context)}${comment}`;
  return source.spliced({ start: afterIndicator, end: source.lineEnd(end), text });
}

function append(source: Source, last: Item, key: string | number, value: Json): string {
  const context = contextOf(source, last.parent);
  const newLine = source.lineEnding + source.indentAt(last.start);
  const end = source.lineEnd(last.end);
  if (context === 'block') {
    const lines = typeof key === 'number' ? itemLines(value) : entryLines(key, value);
    return source.spliced({ start: end, end, text: ['', ...lines].join(newLine) });
  }
  const added = (typeof key === 'number' ? '' : `${inline(key, context)}: `) + inline(value, context);
  const rest = source.startsLine(last.start) && ITEM_LINE_END.exec(source.restOfLine(last.end));
  if (!rest) return source.spliced({ start: last.end, end: last.end, text: `, ${added}` });
  const text = rest[1] ? `${rest[0]}${newLine}${added},` : `,${rest[0]}${newLine}${added}`;
  return source.spliced({ start: last.end, end, text });
}

/** Inserts an entry above `next` and its comments. If an empty line precedes `next`, one separates them. */
function insertAbove(source: Source, next: Item, key: string, value: Json): string {
  const { start } = withComments(source, next);
  const newLine = source.lineEnding + source.indentAt(start);
  const gap = /\n\s*\n *$/.test(source.text.slice(0, start)) ? source.lineEnding : '';
  return source.spliced({ start, end: start, text: entryLines(key, value).join(newLine) + gap + newLine });
}

/** Creates the maps and lists that lead to `path`. A position past a list's end appends to it. */
export const setValue =
  (path: OptionPath, value: Json): Edit =>
  (text) => {
    const source = new Source(text);
    const trail = source.follow(path);
    const item = trail.at(-1);
    const [key, ...rest] = path.slice(trail.length);
    if (item && (key === undefined || isEmpty(item.value))) {
      return replace(source, item, nested(path.slice(trail.length), value));
    }
    const parent = item ? item.value : source.root;
    const fits = isCollection(parent) && isSeq(parent) === (typeof key === 'number');
    const last = fits ? source.itemsOf(parent).at(-1) : undefined;
    // Adding this key would override the whole value that `<<` merges in.
    const hides = rest.length > 0 && nodeAt(parseTree(text).root, path.slice(0, trail.length + 1));
    if (!last || key === undefined || hides) throw notEditable();
    // `steps` goes above `output`, unless that is the first key: the file's opening comments must stay on top.
    const [output] = !item && key === 'steps' && !last.parent.flow ? source.follow(['output']) : [];
    if (output && output.start > last.parent.range[0]) return insertAbove(source, output, 'steps', nested(rest, value));
    return append(source, last, key, nested(rest, value));
  };

export const remove =
  (path: OptionPath): Edit =>
  (text) => {
    const source = new Source(text);
    const { parent, start, end } = itemAt(source, path);
    const items = source.itemsOf(parent);
    if (items.length === 1) return replace(source, itemAt(source, path.slice(0, -1)), isMap(parent) ? {} : []);
    const index = items.findIndex((item) => item.start === start);
    const [before, next] = [items[index - 1], items[index + 1]];
    const cut = (from: number, to: number) => ({ start: from, end: to, text: '' });
    const rest = ITEM_LINE_END.exec(source.restOfLine(end));
    const lineEnd = source.lineEnd(end);

    if (rest && source.startsLine(start)) {
      const lineBefore = /\r?\n$/.exec(text.slice(0, source.lineStart(start)));
      const lines = cut(lineBefore?.index ?? source.lineStart(start), lineEnd);
      if (!lineBefore) return source.spliced(cut(lines.start, text.indexOf('\n', lineEnd) + 1));
      const comma = parent.flow && before && !rest[1] ? text.indexOf(',', before.end) : undefined;
      return comma === undefined ? source.spliced(lines) : source.spliced(cut(comma, comma + 1), lines);
    }
    // What follows moves up beside the dash.
    if (!parent.flow) return source.spliced(cut(start, lineEnd + text.slice(lineEnd).search(/\S/)));
    return source.spliced(next ? cut(start, next.start) : cut(before?.end ?? start, end));
  };

/** An item of a block, with the comments right above it and beside it. */
function withComments(source: Source, item: Item): Span {
  const indent = source.indentAt(item.start);
  let { start } = item;
  while (source.lineStart(start) > 1) {
    const above = source.lineStart(source.lineStart(start) - 1);
    if (!source.text.startsWith(`${indent}#`, above)) break;
    start = above + indent.length;
  }
  return { start, end: source.lineEnd(item.end) };
}

export const move =
  (path: OptionPath, from: number, to: number): Edit =>
  (text) => {
    const source = new Source(text);
    const { parent } = itemAt(source, [...path, from]);
    const spans = source.itemsOf(parent).map((item) => (parent.flow ? item : withComments(source, item)));
    const texts = spans.map((span) => source.slice(span));
    texts.splice(to, 0, ...texts.splice(from, 1));
    return source.spliced(...spans.map(({ start, end }, index) => ({ start, end, text: texts[index] ?? '' })));
  };

export const renameKey =
  (path: OptionPath, name: string): Edit =>
  (text) => {
    const source = new Source(text);
    const { key, parent } = itemAt(source, path);
    if (!isScalar(key)) throw notEditable();
    if (nodeAt(parseTree(text).root, [...path.slice(0, -1), name])) throw new EditRefused(`"${name}" is taken.`);
    const [start, end] = key.range;
    return source.spliced({ start, end, text: inline(name, contextOf(source, parent), key.type) });
  };

/** Turns a lone value into a list of it or, with `key`, into a map that holds it. */
export const wrap =
  (path: OptionPath, key?: string): Edit =>
  (text) => {
    const source = new Source(text);
    const { value, parent, end } = itemAt(source, path);
    if (!isScalar(value) && !isMap(value)) throw notEditable();
    const [start] = value.range;
    const old = source.slice({ start, end });
    if (isMap(value) && !value.flow) {
      return source.spliced({ start, end, text: `- ${old.replaceAll('\n', '\n  ')}` });
    }
    const context = contextOf(source, parent) === 'json' ? 'json' : 'flow';
    const breaksFlow = isScalar(value) && !value.type?.startsWith('QUOTE') && /^$|[,[\]{}\n]/.test(old);
    const inner = breaksFlow ? inline(value.source, context) : old;
    return source.spliced({ start, end, text: key ? `{ ${inline(key, context)}: ${inner} }` : `[${inner}]` });
  };
