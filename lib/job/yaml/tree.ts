// A job or parameter file as written: its values with their spelling and their lines.
import type { OptionPath } from '../../columns/errors';

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json };

export interface ScalarNode {
  readonly kind: 'scalar';
  readonly line?: number;
  readonly value: string | number | boolean | null;
  /** As spelled, so that `007` and `1.10` keep their digits where text is wanted. */
  readonly text: string;
  /** A parameter's value has none. */
  readonly style?: 'plain' | 'single' | 'double' | 'block';
  /** The comment that follows a plain value on its line, from the `#`. */
  readonly comment?: string;
}

export interface ListNode {
  readonly kind: 'list';
  readonly line?: number;
  readonly items: readonly TreeNode[];
}

export interface MapNode {
  readonly kind: 'map';
  readonly line?: number;
  readonly entries: ReadonlyMap<string, TreeNode>;
  /** Written between braces. */
  readonly flow?: boolean;
}

/** The line of a map's value is that of its key. */
export type TreeNode = ScalarNode | ListNode | MapNode;

export const MAX_FILE_BYTES = 1 << 20;

export const MAX_DEPTH = 64;
/** What aliases or parameters may expand a file to, counted by `ownSize`. Without them, no file comes near it. */
export const MAX_SIZE = 4 * MAX_FILE_BYTES;

/** Roughly the characters that a node takes to write, without its children. */
export const ownSize = (node: TreeNode): number => 4 + (node.kind === 'scalar' ? node.text.length : 0);

export const keysOf = (node?: TreeNode): string[] => (node?.kind === 'map' ? [...node.entries.keys()] : []);

/** The line of the option at `path`, or of its nearest ancestor that the file has. */
export function lineAt(node: TreeNode, [key, ...rest]: OptionPath): number | undefined {
  if (key === undefined || node.kind === 'scalar') return node.line;
  const child = node.kind === 'map' ? node.entries.get(String(key)) : node.items[Number(key)];
  return child ? lineAt(child, rest) : node.line;
}

/** A number or flag whose spelling JSON would change becomes text, which any option can still read. */
export function toJson(node: TreeNode): Json {
  if (node.kind === 'list') return node.items.map(toJson);
  if (node.kind === 'map') return Object.fromEntries([...node.entries].map(([key, value]) => [key, toJson(value)]));
  if (node.value === null) return spellsNullAsText(node) ? node.text : null;
  const finite = typeof node.value !== 'number' || Number.isFinite(node.value);
  return finite && String(node.value) === node.text ? node.value : node.text;
}

/** YAML takes `NULL` for no value, but whoever types it in capitals means the word. */
export const spellsNullAsText = (node: ScalarNode): boolean => node.text.startsWith('N');

export function fromJson(value: Json): TreeNode {
  if (value === null || typeof value !== 'object') return { kind: 'scalar', value, text: String(value) };
  if (Array.isArray(value)) return { kind: 'list', items: value.map(fromJson) };
  return { kind: 'map', entries: new Map(Object.entries(value).map(([key, entry]) => [key, fromJson(entry)])) };
}
