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
