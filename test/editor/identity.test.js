import { expect, test } from 'vitest';
import { followPath } from '../../lib/editor/yaml/identity';
import { parseTree } from '../../lib/job/yaml/parse-tree';

test.each([
  ['an item above it leaves', '[a, b, c]', '[b, c]', [1], [0]],
  ['it moves', '[a, b, c]', '[b, c, a]', [0], [2]],
  ['it is retyped', '[a, b, c]', '[a, x, c]', [1], [1]],
  ['it becomes equal to its neighbour', '[b, a]', '[a, a]', [0], [0]],
  ['an equal item above it leaves', '[a, x, a]', '[x, a]', [2], [1]],
  ['it gains an option while another leaves', '[a, b]', '[{ name: b, type: date }]', [1], [0]],
  ['its key is renamed', '{ a: [x, y], b: [] }', '{ c: [y], b: [] }', ['a', 1], ['c', 0]],
  ['it leaves', '[a, b]', '[b]', [0], undefined],
  ['the whole list is replaced', '[a, b]', '[c, d]', [0], undefined],
])('an option is followed when %s', (_, before, after, path, expected) => {
  expect(followPath(parseTree(before).root, parseTree(after).root, path)).toEqual(expected);
});
