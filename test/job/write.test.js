import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTree } from '../../lib/job/yaml/parse-tree';
import { comment, entryLines, inline } from '../../lib/job/yaml/write';

test.each([
  ['Order (net)', 'Order (net)'],
  ['007', '"007"'],
  [';', '";"'],
  ['"', `'"'`],
  ['a, b', '"a, b"'],
  ['“a”', '"“a”"'],
  ['a\u00a0b\u202e', '"a\\u00a0b\\u202e"'],
])('%j is written between brackets as %s', (text, written) => {
  expect(inline(text, 'flow')).toBe(written);
});

test('any text is read back as a key, a value and a list item, and cannot escape from a comment', () => {
  const unit = fc.constantFrom(
    ...'a1 .-?:,#&*!|>%@`"\'\\{}[]~\n\r\t\u0085\u2028\ufeff😀\u{e0001}',
    'null',
    '<<',
    '---',
  );
  const property = fc.property(fc.string({ unit, maxLength: 5 }), (text) => {
    const lines = [comment(text), 'job:', `  ${inline(text, 'block')}: ${inline(text, 'block')}`];
    const { entries } = parseTree([...lines, ...entryLines('list', [{ [text]: text }])].join('\n')).root;
    expect([...entries.keys()]).toEqual(['job', 'list']);
    for (const map of [entries.get('job'), entries.get('list').items[0]]) {
      expect([...map.entries].map(([key, { value }]) => [key, value])).toEqual([[text, text]]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
