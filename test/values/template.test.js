import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JobError } from '../../lib/columns/errors';
import { parseTemplate } from '../../lib/values/text/template';

test.each([
  ['', []],
  ['a{b}{c:HH:mm}', [{ literal: 'a' }, { name: 'b' }, { name: 'c', mask: 'HH:mm' }]],
  ['{{{sum(a):0.00}}}', [{ literal: '{' }, { name: 'sum(a)', mask: '0.00' }, { literal: '}' }]],
  ['{{a}}\n', [{ literal: '{a}\n' }]],
])('%j is parsed', (text, parts) => {
  expect(parseTemplate(text)).toEqual(parts);
});

test.each([
  ['{a', 'never closed'],
  ['{a{b}', 'never closed'],
  ['a}', 'never opened'],
  ['{}', 'no name'],
  ['{a:}', 'no mask'],
])('%j is refused', (text, words) => {
  expect(() => parseTemplate(text)).toThrow(words);
});

test('any text is refused as a job error, or its parts spell it again', () => {
  const spell = ({ literal, name, mask }) => literal?.replace(/[{}]/g, '$&$&') ?? `{${name}${mask ? `:${mask}` : ''}}`;
  const property = fc.property(fc.string({ unit: fc.constantFrom(...'{}{}:a😀 \n', '{a}'), maxLength: 12 }), (text) => {
    let parts;
    try {
      parts = parseTemplate(text);
    } catch (error) {
      return error instanceof JobError;
    }
    return parts.map(spell).join('') === text;
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
