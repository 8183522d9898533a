// Tells which item of a list or map is which after the text has changed, by a form, by Undo or by typing in the YAML.
import type { OptionPath } from '../../columns/errors';
import { type TreeNode, toJson } from '../../job/yaml/tree';
import { childOf, itemsOf, keysOf, nameOf, textOf } from './nodes';

/** What an item is known by. */
export interface Traits {
  readonly content: string;
  readonly name: string;
}

export const traitsOfKey = (key: string): Traits => ({ content: key, name: key });

/** A field goes by its column, and a step by its label or its kind. */
export const traitsOfItem = (item?: TreeNode): Traits => ({
  content: item ? JSON.stringify(toJson(item)) : '',
  name: nameOf(item) || textOf(childOf(item, 'label')) || keysOf(item).join(),
});

/** For each item of `after`, where it was in `before`; undefined for a new one. */
export function formerPositions(before: readonly Traits[], after: readonly Traits[]): (number | undefined)[] {
  const former = after.map((): number | undefined => undefined);
  const free = new Set(before.keys());
  const pair = (at: number, was?: number) => {
    if (was !== undefined && free.delete(was)) former[at] = was;
  };
  const unpaired = () => [...after.keys()].filter((at) => former[at] === undefined);
  const pairIfSame = (at: number, was: number) => {
    const isSame = former[at] === undefined && free.has(was) && before[was]?.content === after[at]?.content;
    if (isSame) pair(at, was);
    return isSame;
  };

  // The unchanged ends go first, so that equal items are told apart by their neighbours.
  for (let at = 0; pairIfSame(at, at); ) at++;
  for (let back = 1; pairIfSame(after.length - back, before.length - back); ) back++;
  for (const trait of ['content', 'name'] as const) {
    for (const at of unpaired()) {
      pair(
        at,
        [...free].find((was) => before[was]?.[trait] === after[at]?.[trait]),
      );
    }
  }
  const [edited, another] = unpaired();
  if (edited !== undefined && another === undefined && free.size === 1) pair(edited, ...free);
  return former;
}

/** Where the option at `path` of `before` is in `after`. Undefined if it is gone. */
export function followPath(
  before: TreeNode | undefined,
  after: TreeNode | undefined,
  path: OptionPath,
): OptionPath | undefined {
  const [key, ...rest] = path;
  if (key === undefined || before === after) return path;
  let now: string | number | undefined;
  if (typeof key === 'number') {
    const at = formerPositions(itemsOf(before).map(traitsOfItem), itemsOf(after).map(traitsOfItem)).indexOf(key);
    now = at < 0 ? undefined : at;
  } else {
    const [old, keys] = [keysOf(before), keysOf(after)];
    now = keys[formerPositions(old.map(traitsOfKey), keys.map(traitsOfKey)).indexOf(old.indexOf(key))];
  }
  const below = now === undefined ? undefined : followPath(childOf(before, key), childOf(after, now), rest);
  return below && [now as string | number, ...below];
}
