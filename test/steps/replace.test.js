import { expect, test } from 'vitest';
import { load } from '../job/load.js';
import { outputOf } from '../support/run-job.js';

const replacing = (value, entry, field) => ({
  files: `id,v\n1,"${value}"\n`,
  input: { fields: [{ name: 'v', ...field }] },
  steps: [{ replace: [{ name: 'v', ...entry }] }],
  output: { fields: ['v'], header: false, nullText: 'null' },
});

test.each([
  [' a ', { trim: 'left' }, 'a '],
  ['iß', { case: 'upper' }, 'ISS'],
  ['IÉ', { case: 'lower' }, 'ié'],
  ['a😀bc', { substring: [1, 3] }, '😀b'],
  ['abc', { substring: [1] }, 'bc'],
  ['abc', { substring: [5, 9] }, 'null'],
  ['a1 b2', { pattern: '(\\w)(?<digit>\\d)', with: '$<digit>$1' }, '1a 2b'],
  ['5', { pattern: '\\d', with: "$$$0$'" }, "$5$'"],
  ['😀', { pattern: '.', with: 'x' }, 'x'],
  ['', { pattern: '^', with: 'x' }, 'null'],
  ['a', { pattern: 'a', with: ',' }, '","'],
  ['N/A', { map: { 'N/A': null } }, 'null'],
  ['toString', { map: { a: 'b' } }, 'toString'],
  ['__proto__', { map: JSON.parse('{"__proto__":"text"}') }, 'text'],
  [
    ' xab ',
    { ifNull: '?', map: { CB: '' }, with: 'C', pattern: 'A', substring: [1], case: 'upper', trim: 'both' },
    '?',
  ],
])('%j under %j becomes %j', async (value, entry, expected) => {
  expect(await outputOf(replacing(value, entry))).toBe(`${expected}\n`);
});

test.each([
  [{ type: 'decimal', format: '0.00', decimal: ',' }, 1.5, '"1,50"'],
  [{ type: 'date', format: 'dd/MM/yyyy' }, '2024-03-09', '09/03/2024'],
  [{ type: 'date', format: 'dd/MM/yyyy' }, '31/12/9999', '31/12/9999'],
  [{ type: 'boolean' }, 'no', 'false'],
])('ifNull on a column of %j reads %j as that type', async (field, ifNull, expected) => {
  expect(await outputOf(replacing('', { ifNull }, field))).toBe(`${expected}\n`);
});

test('unquoted keys and values of a map keep their digits', () => {
  const { job } = load('steps: [{ replace: [{ name: v, map: { 01: 1.10, 1: NULL, true: null } }] }]');
  expect(job.steps[0].options[0].map).toEqual([
    ['01', '1.10'],
    ['1', 'NULL'],
    ['true', null],
  ]);
});

test('a value that a pattern swells is held to limits.recordBytes', async () => {
  const job = { limits: { recordBytes: 64 } };
  await expect(outputOf({ ...replacing('aaaa', { pattern: 'a', with: 'b'.repeat(20) }), job })).rejects.toThrow(
    'recordBytes',
  );
});

test.each([
  [{}, {}, 'needs any of trim'],
  [{ pattern: 'a' }, {}, 'needs with'],
  [{ with: 'a' }, {}, 'needs a pattern'],
  [{ pattern: '(a)', with: '$2' }, {}, 'no capture group $2'],
  [{ substring: [3, 1] }, {}, 'must not be less than from'],
  [{ case: 'upper' }, { type: 'integer' }, 'works on strings'],
  [{ ifNull: 'none' }, { type: 'integer' }, 'ifNull: "none" is not an integer'],
])('%j on a column of %j is a job error', async (entry, field, words) => {
  await expect(outputOf(replacing('1', entry, field))).rejects.toThrow(words);
});
