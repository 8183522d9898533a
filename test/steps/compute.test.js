import { describe, expect, it } from 'vitest';
import { errorOf, outputOf, runJob } from '../support/run-job.js';

const files = 'item,qty,price\npen,3,1.10\nink,0,4.00\npad,,2.50\n';
const input = {
  fields: [
    { name: 'qty', type: 'integer' },
    { name: 'price', type: 'decimal' },
  ],
};
const job = { onError: 'reject' };

describe('compute', () => {
  const computing = (...compute) => ({ files, input, steps: [{ compute }] });

  it('appends a new name, replaces an existing one in place, and lets each entry see those before it', async () => {
    const testCase = computing(
      { name: 'net', expression: 'qty * price' },
      { name: 'qty', expression: "qty || ' x'" },
      { name: 'net', expression: 'net + length(qty)' },
    );
    expect(await outputOf(testCase)).toBe('item,qty,price,net\npen,3 x,1.10,6.30\nink,0 x,4.00,3.00\npad,,2.50,\n');
  });

  it('applies format options as selectValues.meta does', async () => {
    const testCase = computing(
      { name: 'price', expression: 'price * 1000', format: '#,##0.0' },
      { name: 'qty', expression: "'0' || qty", type: 'integer' },
    );
    expect(await outputOf(testCase)).toBe('item,qty,price\npen,3,"1,100.0"\nink,0,"4,000.0"\npad,,"2,500.0"\n');
  });

  it('does not let an entry see a later one', async () => {
    expect(await errorOf(computing({ name: 'a', expression: 'b' }, { name: 'b', expression: '1' }))).toMatch(/"b"/);
  });

  it('fails at a bad row, or rejects it as it was read', async () => {
    const testCase = computing(
      { name: 'item', expression: 'upper(item)' },
      { name: 'each', expression: 'price / qty' },
    );
    expect(await errorOf(testCase)).toMatch(/line 3.*each.*divided by zero/);
    const { rejects, rows } = await runJob({ ...testCase, job });
    expect(rejects).toMatchObject([{ line: 3, column: 'each', reason: expect.stringMatching(/divided by zero/) }]);
    expect(JSON.stringify(rejects)).toContain('ink,0,4.00');
    expect(rows).toMatchObject({ written: 2, rejected: 1 });
  });

  it('checks a json column, writes it bare, and takes a JSON null for null', async () => {
    const { parts, rejects } = await runJob({
      files: 'a\n[1. ]\n[ 1.0 ]\nnull\n',
      steps: [
        {
          compute: [
            { name: 'a', expression: 'a', json: true },
            { name: 'b', expression: 'a IS NULL' },
          ],
        },
      ],
      output: { format: 'jsonl' },
      job,
    });
    expect(parts).toEqual(['{"a":[1.0],"b":false}\n{"a":null,"b":true}\n']);
    expect(rejects).toMatchObject([{ line: 2, column: 'a' }]);
  });
});

describe('filter with where', () => {
  const filtering = (filter) => ({
    files,
    input,
    steps: [{ filter }],
    output: { fields: ['item'], header: false },
    job,
  });

  it('drops a row for which it is false or null, and counts it', async () => {
    const { parts, rows } = await runJob(filtering({ where: 'qty * price > 1' }));
    expect([parts, rows.filtered]).toEqual([['pen\n'], 2]);
  });

  it('is a condition like any other, so not keeps a null', async () => {
    expect(await outputOf(filtering({ not: { where: 'qty > 0' } }))).toBe('ink\npad\n');
    expect(await outputOf(filtering({ any: [{ where: 'qty = 0' }, { field: 'item', equals: 'pad' }] }))).toBe(
      'ink\npad\n',
    );
  });

  it('rejects a row that it cannot evaluate, unless an earlier condition guards it', async () => {
    const where = 'price / qty > 0';
    const unguarded = await runJob(filtering({ where }));
    expect(unguarded.rejects).toMatchObject([{ line: 3, reason: expect.stringMatching(/divided by zero/) }]);
    expect(unguarded.rows).toMatchObject({ written: 1, filtered: 1, rejected: 1 });
    expect((await runJob(filtering({ all: [{ field: 'qty', greaterThan: '0' }, { where }] }))).rejects).toEqual([]);
  });

  it('gives a rejected row its message, or else its values and the condition', async () => {
    const reasons = async (more) =>
      (await runJob(filtering({ where: 'qty > 0', otherwise: 'reject', ...more }))).rejects.map(({ reason }) => reason);
    expect(await reasons({ message: 'no {item} at {price:0.0}' })).toEqual(['no ink at 4.0', 'no pad at 2.5']);
    expect((await reasons())[0]).toMatch(/qty.*0.*"qty > 0"/);
  });

  it.each([
    [{ where: 'qty + 1' }, /where needs a boolean/],
    [{ where: 'true', field: 'qty' }, /both field and where/],
    [{ where: 'true', message: 'no' }, /needs otherwise: reject/],
    [{ where: 'true', otherwise: 'reject', message: '{nope}' }, /nope/],
    [{ field: 'item', equals: '{qty}' }, /where: '"item" = "qty"'/],
    [{ field: 'item', in: ['pen', '{qty}'] }, /would not stand for that column/],
  ])('refuses %j', async (filter, message) => {
    expect(await errorOf(filtering(filter))).toMatch(message);
  });

  it('still compares with braces that name no column', async () => {
    const steps = [{ filter: { field: 'a', equals: '{b}' } }];
    expect(await outputOf({ files: 'a\n{b}\nb\n', steps })).toBe('a\n{b}\n');
  });
});
