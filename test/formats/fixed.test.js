import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { outputOf, runJob } from '../support/run-job';

const id = { name: 'id', type: 'integer', width: 3 };
const name = { name: 'name', width: 5 };
const amount = { name: 'amount', type: 'decimal', impliedDecimals: 2, width: 6 };
const fixed = (files, fields, more) => ({ files, input: { format: 'fixed', fields, ...more } });

describe('fixed-width input', () => {
  test('counts code points, and keeps text as it is', async () => {
    expect(await outputOf(fixed('001Zoë  \n002 😀東京x\r\n', [id, name]))).toBe('id,name\n1,Zoë  \n2, 😀東京x\n');
  });

  test('reads a blank typed field as null, and a blank string as null once trimmed', async () => {
    const job = fixed('        x\n', [id, { ...name, trim: 'right' }, { name: 'flag', width: 1 }]);
    expect(await outputOf({ ...job, output: { format: 'jsonl' } })).toBe('{"id":null,"name":null,"flag":"x"}\n');
  });

  test('gives the same rows after an editor stripped trailing spaces', async () => {
    const fields = [id, name, { name: 'note', width: 4 }];
    const clean = '001Zoë  ok  \n002Bo       \n003         \n';
    expect(await outputOf(fixed(clean.replace(/ +$/gm, ''), fields))).toBe(await outputOf(fixed(clean, fields)));
  });

  test.each([
    ['too long', '001Zoë  000150x', [id, name, amount], 'has 15 characters, and the widths add up to 14'],
    ['too long by spaces', '001Zoë     ', [id, name], 'needs a filler of width 3'],
    ['cut inside a number', '001Zoë  0001', [id, name, amount], '"0001" may be only the start of its value'],
    ['cut inside digits with no type', '001123', [id, name], 'set type: string'],
    ['cut before a number', '001Bo', [id, name, amount], 'column "amount"'],
    ['short although it ends in a space', '001Bo ', [id, name], 'look for a cut line'],
    ['filled to its width in bytes', 'Zoë EUR', [name, { name: 'unit', width: 3 }], 'a width counts characters'],
  ])('refuses a line that is %s', async (_, line, fields, reason) => {
    expect((await runJob(fixed(`${line}\n`, fields))).error).toContain(reason);
  });

  test('lets a line leave off an optional field', async () => {
    expect(await outputOf(fixed('001Bo\n', [id, name, { ...amount, optional: true }]))).toBe(
      'id,name,amount\n1,Bo   ,\n',
    );
  });

  test('finds a header below titles, and warns of one that looks like data', async () => {
    const titled = await runJob(fixed('Staff\n\nID Name\n001Bo   \n', [id, name], { header: true }));
    expect(titled).toMatchObject({ parts: ['id,name\n1,Bo   \n'], warnings: [expect.stringContaining('line 3')] });
    const headless = await runJob(fixed('001Al   \n002Bo   \n', [id, name], { header: true }));
    expect(headless.warnings).toEqual([expect.stringContaining('lacks the names in fields')]);
  });

  test('verifies a leader and a trailer, in a compressed file of another encoding', async () => {
    const feed = (total) => gzipSync(Buffer.from(`H0309\n001Zoë  000150\n002Bo   001000\nT2${total}\n`, 'latin1'));
    const job = (total) =>
      fixed({ 'in.txt.gz': feed(total) }, [id, name, amount], {
        encoding: 'windows-1252',
        leader: { match: '^H(\\d+)$', fields: { day: 1 } },
        trailer: { match: '^T(\\d)(\\d+)$', count: 1, sums: { amount: 2 } },
      });
    expect(await outputOf(job('001150'))).toBe('id,name,amount,day\n1,Zoë  ,1.50,0309\n2,Bo   ,10.00,0309\n');
    expect((await runJob(job('001151'))).error).toContain('11.51, but in the file it is 11.50');
  });

  test('reads any lines as a plain model does, in chunks of any size', async () => {
    const character = fc.constantFrom('a', 'b', '7', ' ', ' ', '"', ',', '\t', 'ë', '東', '😀');
    const file = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 4 }).chain((widths) => {
      const length = widths.reduce((sum, width) => sum + width);
      const whole = fc.array(character, { minLength: length, maxLength: length });
      const lines = fc.array(fc.oneof(whole, whole, fc.array(character, { maxLength: length + 2 })), {
        size: 'medium',
      });
      return fc.record({ widths: fc.constant(widths), lines, ending: fc.constantFrom('\n', '\r\n', '\r') });
    });
    const property = fc.asyncProperty(file, fc.integer({ min: 1, max: 400 }), async (given, chunkBytes) => {
      const fields = given.widths.map((width, index) => ({ name: `c${index}`, width, type: 'string' }));
      const text = given.lines.map((line) => line.join('')).join(given.ending);
      const job = { ...fixed(text, fields), output: { format: 'jsonl' }, job: { onError: 'reject' }, chunkBytes };
      const { parts, rejects } = await runJob(job);
      expect({ text: parts.join(''), bad: rejects.map(({ line }) => line) }).toEqual(model(given));
    });
    await fc.assert(property, { seed: 5, numRuns: 100 });
  });
});

function model({ widths, lines }) {
  const starts = [0];
  for (const width of widths) starts.push(starts.at(-1) + width);
  const length = starts.at(-1);
  const result = { text: '', bad: [] };
  lines.forEach((line, index) => {
    if (line.every((character) => character === ' ')) return;
    const wholeFields = line
      .slice(
        0,
        starts.findLast((start) => start <= line.length),
      )
      .join('');
    const inBytes = Buffer.byteLength(line.join('')) === length && /\P{ASCII}/u.test(wholeFields);
    if (line.length > length || (line.length < length && (line.at(-1) === ' ' || inBytes))) {
      result.bad.push(index + 1);
      return;
    }
    const filled = [...line, ...' '.repeat(length)];
    const values = widths.map((_, at) => [`c${at}`, filled.slice(starts[at], starts[at + 1]).join('')]);
    result.text += `${JSON.stringify(Object.fromEntries(values))}\n`;
  });
  return result;
}
