// Text that is valid YAML, but seldom what its writer meant.
import { type OptionPath, quote } from '../../columns/errors';
import { BRACES_ARE_A_MAP, HASH_IS_COMMENT } from './syntax';
import type { ScalarNode, TreeNode } from './tree';

const MARKS = ['separator', 'enclosure', 'escape', 'comment'];
/** Options that take text, yet read as if they were switches. */
const NOT_SWITCHES = [...MARKS, 'leader', 'trailer', 'endingLine', 'redshiftManifest'];

/** As in `$ #,##0.00`, `No. #{id}` and `Order #1`. */
const REST_OF_VALUE = /^#(#*[,.\d{]|\$\{)/;

/** Why `node` is unlikely to be the text that was meant for the option at `path`. */
export function likelyTypoInText(node: ScalarNode, path: OptionPath): string | undefined {
  const key = path.findLast((each) => typeof each === 'string') ?? '';
  const { value, text, style, comment = '' } = node;
  if (text === '' && comment && (key === 'format' || key === 'comment' || !comment.startsWith('# ')))
    return HASH_IS_COMMENT;
  if (REST_OF_VALUE.test(comment)) return HASH_IS_COMMENT;
  if (text === '' && style === 'block')
    return 'YAML reads | and > as the start of a block; put it in quotes, as in "|"';
  if (text === '' && value === null) return 'has no value; put text in quotes, as in ",", or write "" for empty text';
  if (style === 'plain' && /^[“”„‘’].*[“”‘’]$/.test(text)) return 'is in curly quotes; type straight ones, " or \'';
  if (typeof value === 'boolean' && NOT_SWITCHES.includes(key)) {
    return `takes text, and is not switched by ${text}; give the text${MARKS.includes(key) ? ', "" for none,' : ''} or remove it`;
  }
  // An input or an output takes `\t` for a tab, but a step does not.
  const isTab = text === '\\t' && !path.includes('steps');
  if (key === 'separator' && !isTab && style !== 'double' && /^(\\[trn])+$/.test(text)) {
    return `is a backslash and a letter here; ${style ? `write "${text}" in double quotes` : 'pass the character itself'}`;
  }
  if (key === 'separator' && style === 'plain' && /^(tab|comma|semicolon|pipe|space)$/i.test(text)) {
    return `would be the word ${quote(text)}; write the character in double quotes, as in ";" or "\\t"`;
  }
  return undefined;
}

/** A key with no value between braces is most often the rest of a value that a comma cut. */
export const isStrayKey = (value: TreeNode): boolean => value.kind === 'scalar' && value.value === null && !value.text;

export const COMMA_ENDS_VALUE = 'between { }, a comma ends a value and a colon needs a space after it; use quotes';

/** Why a map or list stands where text belongs. */
export function likelyTypoInCollection(node: TreeNode): string | undefined {
  if (node.kind === 'list') return 'if it is text that starts with [, put it in quotes';
  return node.kind === 'map' && node.flow ? BRACES_ARE_A_MAP : undefined;
}
