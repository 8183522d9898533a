import { expect, test } from 'vitest';
import { outputOf } from '../support/run-job.js';
import { bad, plan, read, rewrite } from './columns';

const boolean = { type: 'boolean' };
const german = { ...boolean, trueIf: ['Ja', 'x'], falseIf: ['Nein'] };

test.each([
  ['t', boolean, 'true'],
  ['F', boolean, 'false'],
  [' X ', german, 'Ja'],
  ['NEIN', german, 'Nein'],
  ['OUI', { ...boolean, trueIf: ['oui'] }, 'oui'],
  ['no', { ...boolean, trueIf: ['oui'] }, 'false'],
  ['1', { ...boolean, falseIf: ['1'] }, '1'],
  ['true', german, bad('only ja, x, nein are', 'trueIf')],
])('%j with %j is written as %j', (text, options, written) => {
  expect(rewrite(text, options)).toEqual(written);
});

test('unknown text is not sent to lenient, which would read it as false', () => {
  expect(read('oui', boolean).bad).not.toContain('lenient');
});

test('one text cannot be both true and false', () => {
  expect(() => plan({ ...boolean, trueIf: ['x'], falseIf: ['X'] })).toThrow('"x" is under trueIf too');
});

test('JSON has its own booleans, unless the output gives texts', async () => {
  const fields = ['v', { name: 'v', rename: 'w', trueIf: 'Y' }];
  const job = { files: 'v\nja\n', input: { fields: [{ name: 'v', ...german }] }, output: { format: 'jsonl', fields } };
  expect(await outputOf(job)).toBe('{"v":true,"w":"Y"}\n');
});

test("a job's constant is read with the column's texts first, and then with the usual ones", async () => {
  const input = { fields: [{ name: 'v', ...boolean, trueIf: '0', falseIf: '1' }] };
  const kept = (equals) => outputOf({ files: 'v\n0\n1\n', input, steps: [{ filter: { field: 'v', equals } }] });
  expect([await kept('1'), await kept('true')]).toEqual(['v\n1\n', 'v\n0\n']);
});
