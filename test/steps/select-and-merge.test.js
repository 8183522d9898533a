import { expect, test } from 'vitest';
import { outputOf, runJob } from '../support/run-job';

const errorOf = async (files, step) => (await runJob({ files, steps: [step] })).error;

test.each([
  ['every missing column at once', { select: ['x', 'y'] }, /select\[0\].*"x".*\n.*select\[1\].*"y"/],
  ['two columns with one name', { select: ['a', { name: 'b', rename: 'a' }] }, /two columns would be named "a"/],
  ['a rename onto another column', { meta: [{ name: 'a', rename: 'b' }] }, /two columns would be named "b"/],
  ['a column listed twice', { remove: ['a', 'A'] }, /listed twice/],
  ['the removal of every column', { remove: ['a', 'b'] }, /no column/],
  ['a character outside the encoding', { meta: [{ name: 'b', encoding: 'latin1' }] }, /line 3.*"東京"/],
])('selectValues reports %s', async (_, selectValues, message) => {
  expect(await errorOf('a,b\n1,é\n2,東京\n', { selectValues })).toMatch(message);
});

test('selectValues can swap two names, and its lengths only describe', async () => {
  const selectValues = {
    select: [{ name: 'a', length: 1 }, 'b'],
    meta: [
      { name: 'a', rename: 'b' },
      { name: 'b', rename: 'a' },
    ],
  };
  const result = await runJob({ files: 'a,b\nlong,2\n', steps: [{ selectValues }] });
  expect(result).toMatchObject({ parts: ['b,a\nlong,2\n'], columns: [{ length: 1 }, { length: undefined }] });
});

test('mergeColumns leaves out nulls, and may take the name of a source that it removes', async () => {
  const mergeColumns = { target: 'a', columns: ['a', 'b', 'c'], separator: '-', removeSources: true };
  expect(await outputOf({ files: 'k,a,b,c\n1,,y,\n2,x,,z\n3,,,\n', steps: [{ mergeColumns }] })).toBe(
    'k,a\n1,y\n2,x-z\n3,\n',
  );
});

test('mergeColumns makes a value over maxLength a bad row, by code points', async () => {
  const mergeColumns = { target: 'm', columns: ['a', 'b'], maxLength: 3 };
  expect(await errorOf('a,b\n😀,é\nab,c\n', { mergeColumns })).toMatch(/line 3.*"ab c".*maxLength/);
});

const integers = (options) => ({ fields: [{ name: 'n', type: 'integer', ...options }] });

test.each([
  ['the output', []],
  ['a later step', [{ selectValues: { meta: [{ name: 'n', type: 'string' }] } }]],
])('trim and maxLength on a typed column hold when %s writes it', async (_, later) => {
  const steps = [{ selectValues: { meta: [{ name: 'n', format: ' #', trim: 'left', maxLength: 2 }] } }, ...later];
  expect(await outputOf({ files: 'n\n12\n', input: integers(), steps })).toBe('n\n12\n');
  expect((await runJob({ files: 'n\n123\n', input: integers(), steps })).error).toMatch(/"123".*maxLength/);
});

test('trim and maxLength for reading a number do not bind the mask that writes it', async () => {
  const output = { fields: [{ name: 'n', format: ' 0000' }] };
  expect(await outputOf({ files: 'n\n12\n', input: integers({ trim: 'both', maxLength: 2 }), output })).toBe(
    'n\n 0012\n',
  );
});

test('maxLength travels with a string that a later step lengthens', async () => {
  const input = { fields: [{ name: 's', maxLength: 2 }] };
  const steps = [{ replace: [{ name: 's', map: { DE: 'Germany' } }] }];
  expect((await runJob({ files: 's\nDE\n', input, steps })).error).toMatch(/"Germany".*maxLength/);
});
