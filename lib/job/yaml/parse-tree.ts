import { isAlias, isMap, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { type OptionPath, type Problem, quote } from '../../columns/errors';
import { BRACES_ARE_A_MAP, type ParsedYaml, parseYaml, syntaxError, TOO_DEEP } from './syntax';
import { MAX_DEPTH, MAX_SIZE, type MapNode, ownSize, type ScalarNode, type TreeNode } from './tree';

/** Reads YAML or JSON, expanding aliases and merge keys. Only a problem that leaves the rest unreadable is thrown. */
export function parseTree(text: string): { root: TreeNode; problems: readonly Problem[] } {
  const yaml = parseYaml(text);
  const builder = new TreeBuilder(yaml);
  return { root: builder.build(yaml.document.contents, [], 1), problems: builder.problems };
}

const STYLES = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
  BLOCK_FOLDED: 'block',
  BLOCK_LITERAL: 'block',
} as const;

const COMMENT = /[ \t]*(#.*)/y;

class TreeBuilder {
  readonly problems: Problem[] = [];
  private readonly anchors = new Map<string, TreeNode>();
  private size = 0;

  constructor(private readonly yaml: ParsedYaml) {}

  build(given: ParsedNode | null, path: OptionPath, line: number): TreeNode {
    if (given === null) return { kind: 'scalar', line, value: null, text: '', style: 'plain' };
    if (isAlias(given)) return { ...this.follow(given.source, path.length, line), line };
    let node: TreeNode;
    if (isMap(given)) node = this.map(given, path, line);
    else if (isSeq(given)) {
      const items = given.items.map((item, index) => this.build(item, [...path, index], this.lineOf(item)));
      node = { kind: 'list', line, items };
    } else node = this.scalar(given, line);
    if (given.anchor) this.anchors.set(given.anchor, node);
    return node;
  }

  private lineOf(given: ParsedNode): number {
    return this.yaml.lineOf(given.range[0]);
  }

  private scalar(given: Scalar.Parsed, line: number): ScalarNode {
    const style = STYLES[given.type ?? 'PLAIN'];
    COMMENT.lastIndex = given.range[1];
    const comment = style === 'plain' ? COMMENT.exec(this.yaml.source)?.[1] : undefined;
    return { kind: 'scalar', line, value: given.value as ScalarNode['value'], text: given.source, style, comment };
  }

  private map(given: YAMLMap.Parsed, path: OptionPath, line: number): MapNode {
    const entries = new Map<string, TreeNode>();
    const own = new Set<string>();
    for (const pair of given.items) {
      const keyLine = this.lineOf(pair.key);
      const key = this.build(pair.key, path, keyLine);
      if (key.kind !== 'scalar') throw syntaxError(keyLine, BRACES_ARE_A_MAP);
      const value = this.build(pair.value, [...path, key.text], keyLine);
      if (key.text === '<<' && key.style === 'plain') {
        for (const [name, merged] of mergedEntries(value, keyLine)) if (!entries.has(name)) entries.set(name, merged);
      } else if (own.has(key.text)) {
        const message = `${quote(key.text)} is given twice, first on line ${entries.get(key.text)?.line}; keep one`;
        this.problems.push({ code: 'duplicate-key', path, line: keyLine, message });
      } else {
        own.add(key.text);
        entries.set(key.text, value);
      }
    }
    return { kind: 'map', line, entries, flow: given.flow };
  }

  /** An anchor is known only once its node is whole, so no alias can lead in a circle. */
  private follow(anchor: string, depth: number, line: number): TreeNode {
    const node = this.anchors.get(anchor);
    if (!node) {
      const message = `YAML reads * as an alias, but no anchor above is named ${quote(anchor)}; put a glob in quotes`;
      throw syntaxError(line, message);
    }
    this.countSize(node, depth, line);
    return node;
  }

  private countSize(node: TreeNode, depth: number, line: number): void {
    this.size += ownSize(node);
    if (this.size > MAX_SIZE) throw syntaxError(line, 'YAML aliases swell the file past the limit of 4 MiB; use fewer');
    if (depth > MAX_DEPTH) throw syntaxError(line, `the alias ${TOO_DEEP}`);
    if (node.kind === 'list') for (const item of node.items) this.countSize(item, depth + 1, line);
    if (node.kind !== 'map') return;
    for (const [key, value] of node.entries) {
      this.size += key.length;
      this.countSize(value, depth + 1, line);
    }
  }
}

function mergedEntries(value: TreeNode, line: number): [string, TreeNode][] {
  return (value.kind === 'list' ? value.items : [value]).flatMap((source) => {
    if (source.kind !== 'map') throw syntaxError(line, '<< merges a map into this one, so it needs the alias of a map');
    return [...source.entries];
  });
}
