import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, parseDocument } from 'yaml';
import { move, remove, renameKey, setValue, wrap } from '../../lib/editor/yaml/edits';
import { EditRefused, withLineEndings } from '../../lib/editor/yaml/source';

const JOB = `# Orders
name:   'orders'    # spaced out
params: {code: 007, rate: 0.00, none: }
cat:

steps:
- filter:   # only these
    field: code
    in: [ 007,
          1.10, # odd
          x ]
# Joins the names
- label: names
  mergeColumns: { target: full, columns: [first, last] }   # beside
- selectValues:
    select:
      - id
      - name: amt # short
        rename: amount
    remove: [
      a,
      b,
    ]
output:
    path: out/\${code}
    trailer: |
      END
    footer: yes`;

describe('an edit changes only its own text', () => {
  const select = ['steps', 2, 'selectValues', 'select'];
  const columns = ['steps', 1, 'mergeColumns', 'columns'];
  const cases = {
    'a value keeps its quotes and its comment': [setValue(['name'], 'new'), "'orders'", "'new'"],
    'a parameter needs no quotes in a block': [setValue(['output', 'path'], 'o/${code}'), 'out/$', 'o/$'],
    'text that looks like a number gets quotes': [setValue([...columns, 1], '0.00'), 'last]', '"0.00"]'],
    'a key joins a block at its indent': [setValue(['output', 'splitEvery'], 5), 'yes', 'yes\n    splitEvery: 5'],
    'a key joins a flow map': [setValue(['params', 'day'], 'a, b'), 'none: }', 'none:, day: "a, b" }'],
    'a key with no value becomes a map': [setValue(['cat', 'mode'], 'union'), 'cat:', 'cat:\n  mode: union'],
    'a step joins the list': [setValue(['steps', 3], { sort: {} }), '    ]\n', '    ]\n- sort: {}\n'],
    'a list in lines gets a line': [setValue(['steps', 2, 'selectValues', 'remove', 2], 'c'), 'b,\n', 'b,\n      c,\n'],
    'an item leaves a flow list': [remove([...columns, 0]), 'first, ', ''],
    'an item leaves with its line': [remove([...select, 0]), '      - id\n', ''],
    'the key beside a dash leaves': [remove(['steps', 1, 'label']), 'label: names\n  ', ''],
    'the last line leaves': [remove(['output', 'footer']), '\n    footer: yes', ''],
    'a name becomes an entry, as spelled': [wrap(['params', 'code'], 'name'), 'code: 007', 'code: { name: 007 }'],
    'a path becomes a list': [wrap(['output', 'path']), 'out/${code}', '["out/${code}"]'],
    'a key is renamed': [renameKey(['params', 'rate'], 'fee'), 'rate', 'fee'],
    'flow items swap': [move(columns, 1, 0), 'first, last', 'last, first'],
    'a step moves with its comments': [move(['steps'], 1, 0), /(- filter.*?x \]\n)(# Joins.*?beside\n)/s, '$2$1'],
  };
  test.each(Object.entries(cases))('%s', (_, [edit, from, to]) => {
    const expected = JOB.replace(from, typeof from === 'string' ? () => to : to);
    expect(expected).not.toBe(JOB);
    expect(edit(JOB)).toBe(expected);
    const asWindows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`;
    expect(edit(asWindows(JOB))).toBe(asWindows(expected));
  });
});

describe('an edit keeps the comments', () => {
  const emptied = (path) => remove(path, { keepsComment: true });
  const lines = 'a: [\n  x, # one\n  # Second\n  y\n  ]\n';
  test.each([
    [
      'of folded text',
      'a: >-  # note\n  old\n  text\nb: 1\n',
      setValue(['a'], 'new '),
      'a: >-  # note\n  new \nb: 1\n',
    ],
    ['of folded lines', 'a: >- # note\n  old\n', setValue(['a'], 'x\ny'), 'a: >- # note\n  x\n\n  y\n'],
    ['of literal text', 'a: | # note\n   # old\n', setValue(['a'], 'x\n# y\n'), 'a: | # note\n   x\n   # y\n'],
    ['of a block that cannot hold the text', 'a: |  # note\n  # old\n', setValue(['a'], ' x'), 'a: " x"  # note\n'],
    ['of a block that is emptied', 'a: >- # note\n  old \nb: 1\n', setValue(['a'], ''), 'a: "" # note\nb: 1\n'],
    ['of a block that becomes a list', 'a: >- # note\n  old\n', wrap(['a']), 'a: [old] # note\n'],
    ['in a list that is replaced', 'a: # all\n  - x # one\n', setValue(['a'], ['y']), 'a: [y] # all\n  # one\n'],
    ['between brackets that are replaced', lines, setValue(['a'], ['z']), 'a: [z]\n  # one\n  # Second\n'],
    ['above the only item, which leaves', 'a:\n  # Why\n  - x # one\n', remove(['a', 0]), 'a: []\n  # Why\n'],
    ["of a leaving item's neighbour", 'a: [x, # one\n  y]\n', remove(['a', 1]), 'a: [x, # one\n  ]\n'],
    ['of an emptied option', 'a:\n  b: 1  # note\n  c: 2\n', emptied(['a', 'b']), 'a:\n  # note\n  c: 2\n'],
    ['of an emptied only option', 'a:\n  b: 1 # note\n', emptied(['a', 'b']), 'a: {}\n  # note\n'],
    ['with items that move between brackets', lines, move(['a'], 0, 1), 'a: [\n  # Second\n  y,\n  x # one\n  ]\n'],
  ])('%s', (_, text, edit, expected) => {
    expect(edit(text)).toBe(expected);
    const asWindows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    expect(edit(asWindows(text))).toBe(asWindows(expected));
  });
});

test('an edit is refused where a comment would become part of a block of text', () => {
  const text = 'list:\n- |\n  text\n- x\n  # about x\n';
  expect(() => remove(['list', 1])(text)).toThrow(EditRefused);
  expect(() => move(['list'], 0, 1)(text)).toThrow(EditRefused);
});

test('an edit is refused where it would change a parameter, an alias or what a merge key brings', () => {
  const text = 'a: &a { list: [x] }\nb: *a\nc: { <<: *a }\nd: ${whole}\n';
  for (const path of [
    ['b', 'list', 0],
    ['c', 'list', 1],
    ['d', 0],
  ]) {
    expect(() => setValue(path, 'y')(text)).toThrow(EditRefused);
  }
  expect(() => renameKey(['a'], 'b')(text)).toThrow('"b" is taken');
});

test.each([
  ['YAML', JOB, parse],
  ['YAML with CRLF', JOB.replaceAll('\n', '\r\n'), parse],
  ['JSON', JSON.stringify(parse(JOB), null, '\t'), JSON.parse],
  ['JSON on one line', JSON.stringify(parse(JOB)), JSON.parse],
])('any run of edits to %s means what it does to a yaml Document', (_, start, read) => {
  const word = fc.oneof(fc.string(), fc.constantFrom('007', 'null', '${a}', 'a: b', ' #', '\t', 'a\nb', '- a', '---'));
  const scalar = fc.oneof(word, fc.nat(), fc.boolean());
  const value = fc.oneof(scalar, fc.array(scalar), fc.array(fc.record({ name: word, in: fc.array(word) })));
  const pathsIn = (node, path = []) => {
    const keys = Array.isArray(node) ? [...node.keys()] : Object.keys(typeof node === 'object' ? (node ?? {}) : {});
    return keys.flatMap((key) => [[...path, key], ...pathsIn(node[key], [...path, key])]);
  };
  const change = fc.tuple(fc.constantFrom('set', 'add', 'remove', 'move', 'wrap'), fc.nat(), value);
  const property = fc.property(fc.array(change, { minLength: 3, maxLength: 6 }), (changes) => {
    let text = start;
    for (const [turn, [kind, pick, given]] of changes.entries()) {
      const paths = pathsIn(read(text));
      const path = paths[pick % paths.length];
      const above = path.slice(0, -1);
      const model = parseDocument(JSON.stringify(read(text)));
      const old = path.reduce((node, key) => node[key], read(text));
      const { items } = model.getIn(above);
      const inList = typeof path.at(-1) === 'number';
      if (kind === 'remove') {
        text = remove(path)(text);
        model.deleteIn(path);
      } else if (kind === 'move' && inList) {
        text = move(above, path.at(-1), 0)(text);
        items.unshift(...items.splice(path.at(-1), 1));
      } else if (kind === 'wrap' && old !== null && !Array.isArray(old)) {
        text = wrap(path)(text);
        model.setIn(path, [old]);
      } else {
        const to = kind === 'add' ? [...above, inList ? items.length : `key${turn}`] : path;
        text = setValue(to, given)(text);
        model.setIn(to, given);
      }
      expect(read(text), text).toEqual(model.toJS());
      expect(text).not.toMatch(start.includes('\r') ? /[^\r]\n/ : /\r/);
    }
  });
  fc.assert(property, { seed: 9, numRuns: 60 });
});

test('retyping in a text box keeps the endings of the other lines', () => {
  expect(withLineEndings('a\r\nb\nc\r\nd\n', 'a\nb\nC\nnew\nd\n')).toBe('a\r\nb\nC\r\nnew\r\nd\n');
  expect(withLineEndings('a\r\na\r\n', 'a\n')).toBe('a\r\n');
});

test.each([
  [
    'inputs: {}\n  # mine\n\n# Parts\noutput: {}\n',
    'inputs: {}\n  # mine\n\nsteps:\n  - sort: {}\n\n# Parts\noutput: {}\n',
  ],
  ['inputs: {}\r\noutput: {}', 'inputs: {}\r\nsteps:\r\n  - sort: {}\r\noutput: {}'],
  ['# Orders\noutput: {}\n', '# Orders\noutput: {}\nsteps:\n  - sort: {}\n'],
])('the first step goes above the output, unless that starts the file: %j', (text, expected) => {
  expect(setValue(['steps', 0], { sort: {} })(text)).toBe(expected);
});
