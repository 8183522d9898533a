// Leaders, trailers and the ending line.
import { describe, expect, test } from 'vitest';
import { outputOf, runJob } from '../support/run-job.js';

const errorOf = async (testCase) => (await runJob(testCase)).error;
const input = { fields: [{ name: 'n', type: 'decimal' }] };
const fixed = (files, more) => ({
  files,
  input,
  output: { format: 'fixed', fields: [{ name: 'n', length: 4 }], ...more },
});

describe("a trailer's figure", () => {
  test.each([
    ['n\n600\n600\n', '{sum(n):000}', /trailer.*"1200" is wider than its mask/],
    ['n\n-6\n', '{sum(n):000}', /trailer.*"-006" is wider.*sign/],
    [`n\n${'1\n'.repeat(10)}`, '{rows:0}', /trailer.*"10" is wider/],
    ['n\n1.25\n', '{sum(n):0.0}', /trailer.*would round 1.25/],
  ])('of %j does not fit %s', async (files, trailer, message) => {
    expect(await errorOf(fixed(files, { trailer }))).toMatch(message);
  });

  test.each([
    ['{sum(n):#0}', '-1200'],
    ['{sum(n):+0000;-0000}', '-1200'],
    ['{sum(n)}', '-1200'],
  ])('fits %s', async (trailer, text) => {
    expect(await outputOf(fixed('n\n-600\n-600\n', { trailer }))).toBe(`-600\n-600\n${text}\n`);
  });

  test('has no width in CSV, but is never rounded there', async () => {
    const output = { trailer: '{sum(n):0}' };
    expect(await outputOf({ files: 'n\n600\n600\n', output })).toBe('n\n600\n600\n1200\n');
    expect(await errorOf({ files: 'n\n0.5\n', output })).toMatch(/trailer.*would round/);
  });

  test('need fit only where a part ends', async () => {
    const { parts } = await runJob(fixed('n\n0.5\n8.5\n0.5\n8.5\n', { trailer: '{sum(n):0}', maxBytes: 12 }));
    expect(parts).toEqual([' 0.5\n 8.5\n9\n', ' 0.5\n 8.5\n9\n']);
  });

  test("takes its field's sign", async () => {
    const fields = [{ name: 'n', length: 4, fill: '0', impliedDecimals: 2, sign: 'overpunch' }];
    expect(await outputOf(fixed('n\n-1.25\n', { fields, trailer: '{sum(n):0000}' }))).toBe('012N\n012N\n');
  });

  test.each([
    ['{sum(n):000000}', '000600'],
    ['{sum(n):0.00}', '6.00'],
  ])('agrees with the amounts that concatFields wrote, under %s', async (trailer, total) => {
    const steps = [{ concatFields: { target: 'line', fields: [{ name: 'n', format: '0000', impliedDecimals: 2 }] } }];
    const output = { fields: ['line'], header: false, trailer };
    expect(await outputOf({ files: 'n\n5\n1\n', input, steps, output })).toBe(`0500\n0100\n${total}\n`);
  });
});

describe('a leader or trailer of several lines', () => {
  test('counts each of them', async () => {
    const output = { leader: 'H1\nH2', trailer: 'T\n{lines}', splitEvery: 6, splitCounts: 'lines' };
    expect((await runJob({ files: 'n\n1\n2\n', output })).parts).toEqual([
      'H1\nH2\nn\n1\nT\n6\n',
      'H1\nH2\nn\n2\nT\n6\n',
    ]);
  });

  test('makes a record of each', async () => {
    const more = { leader: 'A\nB', recordLength: 4 };
    expect(await outputOf(fixed('n\n1\n', { ...more, lineEnding: 'crlf' }))).toBe('A   \r\nB   \r\n   1\r\n');
    expect(await outputOf(fixed('n\n1\n', { ...more, lineEnding: 'none' }))).toBe('A   B      1');
  });
});

test('the ending line has the recordLength too, unless it is a Ctrl-Z', async () => {
  const ended = (endingLine) => fixed('n\n1\n', { recordLength: 4, endingLine });
  expect(await errorOf(ended('E\nND'))).toMatch(/recordLength: is 4, but a line of endingLine has 1 bytes/);
  expect(await outputOf(ended('END \n\x1a'))).toBe('   1\nEND \n\x1a');
});

test('a fixed-width header cannot hold a line break', async () => {
  const fields = [{ name: 'n', length: 4, rename: 'a\nb' }];
  expect(await errorOf(fixed('n\n1\n', { fields, header: true }))).toMatch(/name holds a line break/);
});
