// Cuts a job off before a problem, so that a half-written step can still show the rows that reach it.
import type { OptionPath } from '../columns/errors';
import { fromJson, type MapNode, type TreeNode } from '../job/yaml/tree';

/** These keys decide which rows are read, so they cannot be dropped. */
const NEEDED = ['inputs', 'cat', 'params', 'dates'];

function changed(map: MapNode, [key, ...rest]: OptionPath, change: (node?: TreeNode) => TreeNode | undefined): MapNode {
  const entries = new Map(map.entries);
  const child = entries.get(String(key));
  const result = rest.length > 0 && child?.kind === 'map' ? changed(child, rest, change) : change(child);
  if (result) entries.set(String(key), result);
  else entries.delete(String(key));
  return { ...map, entries };
}

const firstItems = (count: unknown) => (list?: TreeNode) =>
  list?.kind === 'list' ? { ...list, items: list.items.slice(0, Number(count ?? 0)) } : undefined;

/** Keeps only the output's path, which is needed to exclude its files from the inputs. */
function bareOutput(output?: TreeNode): TreeNode {
  const path = output?.kind === 'map' ? output.entries.get('path') : undefined;
  return fromJson({ path: (path?.kind === 'scalar' && path.text) || 'out' });
}

/** The job without the option at `path` and all that runs after it. Undefined if no row can be read without it. */
export function truncateBefore(job: MapNode, path: OptionPath): MapNode | undefined {
  const [key = '', name = '', option, index] = path;
  const bare = changed(job, ['output'], bareOutput);
  if (key === 'output') return bare;
  if (key === 'steps') return changed(bare, ['steps'], firstItems(path[1]));
  if (key === 'inputs' && option === 'steps') {
    return changed(changed(bare, ['steps'], firstItems(0)), [key, name, option], firstItems(index));
  }
  if (path.length === 0 || NEEDED.includes(String(key))) return undefined;
  return changed(job, [key], () => (key === 'name' ? fromJson('job') : undefined));
}
