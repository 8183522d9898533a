import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { outputOf, runJob } from '../support/run-job';

const VALUES = ['1.10', '"1.10"', 'true', '"true"', '[1, "a"]', '"[]"', '{"x":{}}', '""', 'null', '"null"', '-1E+400'];
const linesOf = (values, key = 'v') => values.map((value) => `{"${key}":${value}}\n`).join('');
const toJson = (files, more) => outputOf({ files, ...more, output: { format: 'jsonl', ...more?.output } });
const all = { 'in.jsonl': linesOf(VALUES) };

describe('from JSON to JSON', () => {
  test.each([
    ['no step', {}],
    ['a field with no type', { input: { fields: [{ name: 'v', trim: 'both', nullIf: 'n/a' }] } }],
    ['a replacement that finds nothing', { steps: [{ replace: [{ name: 'v', trim: 'both', map: { no: 'yes' } }] }] }],
    [
      'renames',
      { steps: [{ selectValues: { select: [{ name: 'v', rename: 'w' }], meta: [{ name: 'w', rename: 'v' }] } }] },
    ],
  ])('a value is written as it came, after %s', async (_, more) => {
    expect(await toJson(all, more)).toBe(all['in.jsonl']);
  });

  test.each([
    ['an input', { input: { fields: [{ name: 'v', type: 'string' }] } }],
    ['a step', { steps: [{ selectValues: { meta: [{ name: 'v', type: 'string' }] } }] }],
    ['the output', { output: { fields: [{ name: 'v', type: 'string' }] } }],
  ])('type: string in %s makes strings', async (_, more) => {
    const files = { 'in.jsonl': linesOf(['1.10', '[1]', '""', '"a"']) };
    expect(await toJson(files, more)).toBe(linesOf(['"1.10"', '"[1]"', 'null', '"a"']));
  });

  test('a value that a step changes is a string', async () => {
    const steps = [{ replace: [{ name: 'v', pattern: '1', with: 'x' }] }];
    expect(await toJson({ 'in.jsonl': linesOf(['10', '20']) }, { steps })).toBe(linesOf(['"x0"', '20']));
  });

  test('cat keeps the kind that each file gave', async () => {
    expect(await toJson({ 'a.jsonl': '{"v":1}', 'b.csv': 'v\n1\n' })).toBe(linesOf(['1', '"1"']));
  });

  const values = [...VALUES, `[${'1,'.repeat(200)}1]`];
  const rows = Array.from({ length: 20_000 }, (_, id) => `{"id":${100_000 + id},"v":${values[id % values.length]}}\n`);
  const job = { limits: { memoryBytes: 1 << 20 } };

  test('a sort that spills keeps every kind', async () => {
    const files = { 'in.jsonl': rows.toReversed().join('') };
    expect(await toJson(files, { job, steps: [{ sort: { by: ['id'] } }] })).toBe(rows.join(''));
  });

  test.each([true, false])('concatRows carries every kind across batches, with sorted: %s', async (sorted) => {
    const some = rows.slice(0, 50);
    const files = { 'in.jsonl': some.map((row) => row.replace(/}\n/, ',"n":1}\n').repeat(2)).join('') };
    const steps = [{ concatRows: { by: ['id'], first: ['v'], fields: [{ name: 'n', separator: '' }], sorted } }];
    const expected = some.map((row) => row.replace(/}\n/, ',"n":"11"}\n')).join('');
    expect(await toJson(files, { steps, chunkBytes: 70 })).toBe(expected);
  });
});

describe('json: true', () => {
  const csvOf = (texts) => `v\n${texts.map((text) => `"${text.replaceAll('"', '""')}"\n`).join('')}`;
  const input = { fields: [{ name: 'v', json: true }], separator: ',' };

  test('writes the text bare and compact, with its digits and escapes', async () => {
    const texts = ['{ "a b" :\r\n[1.10, "\\u00e9\\" "] }', '1e400', '"x"', ' null', 'null', '""'];
    const expected = ['{"a b":[1.10,"\\u00e9\\" "]}', '1e400', '"x"', 'null', 'null', '""'];
    expect(await toJson(csvOf(texts), { input })).toBe(linesOf(expected));
  });

  test('leaves the text as it is in CSV, where null is empty', async () => {
    const files = 'v,w\n[ 1 ],a\nnull,b\n';
    expect(await outputOf({ files, input })).toBe('v,w\n[ 1 ],a\n,b\n');
  });

  test('takes 512 levels and no more', async () => {
    const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
    expect(await toJson(csvOf([nested(512)]), { input })).toBe(linesOf([nested(512)]));
    expect((await runJob({ files: csvOf([nested(513)]), input })).error).toContain('more than 512 levels');
  });

  test('checks the text again after a step has changed it', async () => {
    const steps = [{ replace: [{ name: 'v', substring: [0, 2] }] }];
    await expect(toJson(csvOf(['[1]']), { input, steps })).rejects.toThrow('"[1" is not valid JSON');
  });

  test('holds only for the input that gives it', async () => {
    const inputs = { a: { path: 'a.csv', ...input }, b: { path: 'b.csv' } };
    const files = { 'a.csv': 'v\n[1]\n', 'b.csv': 'v\n[1]\n' };
    expect(await toJson(files, { job: { inputs } })).toBe(linesOf(['[1]', '"[1]"']));
  });

  test('is refused for a column that is not a string', async () => {
    const fields = [{ name: 'v', type: 'integer', json: true }];
    await expect(toJson('v\n1\n', { input: { fields } })).rejects.toThrow('only a string holds JSON text');
  });

  test('rejects just what JSON.parse does', async () => {
    const piece = fc.constantFrom(...'{}[]",: \\0-.e', '1', '"a"', '"a":', 'null', 'true', '\\u12', '[1]');
    const text = fc.oneof(fc.json(), fc.string({ unit: piece, minLength: 1, maxLength: 5 }));
    const texts = fc.sample(text, { seed: 3, numRuns: 900 }).filter((one) => one.trim() !== '');
    const parsed = texts.flatMap((one) => {
      try {
        return [JSON.parse(one)];
      } catch {
        return [];
      }
    });
    const written = await toJson(csvOf(texts), { input, job: { onError: 'reject' } });
    expect(
      written
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line).v),
    ).toEqual(parsed);
  });
});
