import { describe, expect, test } from 'vitest';
import { outputOf, runJob } from '../support/run-job.js';

describe('an amount that was read with implied decimals', () => {
  const field = { name: 'n', type: 'decimal', format: '000000', impliedDecimals: 2, sign: 'overpunch' };
  const job = (more) => ({ files: 'n\n00125}\n', input: { fields: [field] }, ...more });
  const written = (options, output) => ({ output: { fields: [{ name: 'n', ...options }], ...output } });
  const meta = (options) => ({ steps: [{ selectValues: { meta: [{ name: 'n', ...options }] } }] });

  test.each([
    [{}, 'n\n-12.50\n'],
    [meta({ type: 'string' }), 'n\n-12.50\n'],
    [meta({ type: 'string', impliedDecimals: 2 }), 'n\n00125}\n'],
    [written({ type: 'string', length: 6 }, { format: 'fixed' }), '00125}\n'],
    [{ steps: [{ concatRows: { fields: ['n'] } }] }, 'n\n-12.50\n'],
    [{ output: { minimalWidth: true, trailer: '{sum(n)}' } }, 'n\n-12.50\n-12.50\n'],
    [written({ type: 'string' }), 'n\n-12.50\n'],
    [written({ format: '0.0' }), 'n\n-12.5\n'],
    [written({ sign: 'trailing' }), 'n\n12.50-\n'],
    [written({ format: '0', impliedDecimals: 0 }), 'n\n-12\n'],
    [written({ impliedDecimals: 2 }), 'n\n00125}\n'],
    [meta({ impliedDecimals: 2 }), 'n\n00125}\n'],
    [meta({ rename: 'm' }), 'm\n-12.50\n'],
    [meta({ sign: 'overpunch' }), 'n\n12.5}\n'],
    [{ output: { format: 'jsonl' } }, '{"n":-12.50}\n'],
    [written({ length: 6 }, { format: 'fixed' }), '00125}\n'],
    [
      { steps: [{ concatFields: { target: 'a' } }, { addFields: [{ name: 'b', template: '{n}' }] }] },
      'n,a,b\n-12.50,00125},00125}\n',
    ],
  ])('with %j is written %j', async (more, text) => {
    expect(await outputOf(job(more))).toBe(text);
  });

  test('is not rounded by a mask that may have been meant for its cents', async () => {
    expect((await runJob(job(written({ format: '00000000' })))).error).toMatch(/set impliedDecimals: 2 .* or 0/);
  });
});

test("25.000 is an integer as a JSON number or a job's constant, but not as a JSON string", async () => {
  const { parts, rejects } = await runJob({
    files: { 'in.jsonl': '{"n":25.000}\n{"n":"25.000"}\n{"n":2.5e1}\n' },
    input: { fields: [{ name: 'n', type: 'integer', trim: 'both', nullIf: '-' }] },
    steps: [{ filter: { field: 'n', equals: '25.000' } }],
    job: { onError: 'reject' },
  });
  expect({ parts, rejects }).toMatchObject({ parts: ['n\n25\n25\n'], rejects: [{ line: 2 }] });
});

test('a JSON number has a leading sign, unless the output asks for another', async () => {
  const input = { fields: [{ name: 'n', type: 'integer', sign: 'trailing' }] };
  const output = { format: 'jsonl', fields: ['n', { name: 'n', rename: 'm', sign: 'trailing' }] };
  expect(await outputOf({ files: 'n\n5-\n', input, output })).toBe('{"n":-5,"m":"5-"}\n');
});

describe('a field of the output', () => {
  const files = 'a,b,c\n1,"x""y",\n"2,",z,w\n';

  test.each([
    [
      { fields: ['a', { name: 'b', forceEnclosure: true }, { name: 'c', forceEnclosure: true }] },
      'a,b,c\n1,"x""y",\n"2,","z","w"\n',
    ],
    [{ forceEnclosure: true, fields: [{ name: 'a', forceEnclosure: false }, 'c'] }, '"a","c"\n1,\n"2,","w"\n'],
    [
      {
        fields: [
          { name: 'c', rename: 'a' },
          { name: 'a', rename: 'c' },
        ],
        separator: '\\t',
      },
      'a\tc\n\t1\nw\t2,\n',
    ],
  ])('with %j is written %j', async (output, text) => {
    expect(await outputOf({ files, output })).toBe(text);
  });

  test('has its new name in the manifest, and in the header of an empty input', async () => {
    const output = { fields: [{ name: 'a', rename: 'No.' }] };
    expect((await runJob({ files, output })).columns).toMatchObject([{ name: 'No.' }]);
    expect(await outputOf({ files: '', output })).toBe('No.\n');
  });

  test('cannot take the name of another', async () => {
    const { error } = await runJob({ files, output: { fields: ['a', { name: 'b', rename: 'a' }] } });
    expect(error).toMatch(/fields\[1\].rename: another field is named "a"/);
  });
});
