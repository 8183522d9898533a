import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { JobError, orJobError } from '../../lib/columns/errors';
import { planText } from '../../lib/values/convert/conversion';
import { convertRows } from '../../lib/values/convert/rows';
import { valueReader, valueWriter } from '../../lib/values/convert/scalars';
import { dateWriter } from '../../lib/values/dates/write';
import { runJob } from '../support/run-job';
import { column, convertAll, plan, rewrite } from './columns';

const date = (options) => ({ type: 'date', ...options });
const berlin = { timeZone: 'Europe/Berlin' };

describe('a mask that would give a wrong date', () => {
  test.each([
    ['YYYY-MM-dd', 'yyyy-MM-dd'],
    ['DD.MM.YY', 'dd.MM.yy'],
    ['M/D/yyyy', 'M/d/yyyy'],
    ['yyyy-MM-dd hh:mm', 'yyyy-MM-dd HH:mm'],
    ['K:mm', 'H:mm'],
    ['yyyyMMddHHMM', 'yyyyMMddHHmm'],
    ["HH'h'MM", "HH'h'mm"],
    ['H:M', 'H:m'],
    ['HH:mm:SS.SSS', 'HH:mm:ss.SSS'],
    ['HH:mm.SSS', 'HH:mm:ss.SSS'],
    ['yyyy-mm', 'yyyy-MM'],
    ['dd-mmm-yy', 'dd-MMM-yy'],
    ['HH:mm dd/mm/yyyy', 'HH:mm dd/MM/yyyy'],
    ['yyyymmddHHmmss', 'yyyyMMddHHmmss'],
    ['yyyy/mm/dd/HH', 'yyyy/MM/dd/HH'],
    ["YYYY-mm-DD 'Day''s' hh:MM:SS", "yyyy-MM-dd 'Day''s' HH:mm:ss"],
  ])('%s is refused for %s, in reading and in writing', (format, likely) => {
    expect(() => plan(date({ format }))).toThrow(`you probably mean "${likely}"`);
    expect(() => plan(date(), { format: ['yyyy', format] })).toThrow(`you probably mean "${likely}"`);
  });

  test.each(['YYYY-ww', 'yyyy-DDD', 'yyyy-MM DDD', 'd MMM, D', 'mm:ss', 'mm', 'd HH:mm', 'h a MM/dd', "HH 'on' MM/dd"])(
    '%s is not one',
    (format) => expect(plan(date({ format })).column.format).toEqual([format]),
  );

  test.each(["HH:mm'Z'", "yyyy-MM-dd'T00:00:00Z'", "HH:mm 'GMT'", "HH:mm 'UTC'", 'HH:mm+00:00'])(
    '%s may label only UTC',
    (format) => {
      expect(() => plan(date({ format, ...berlin }))).toThrow('set timeZone: UTC');
      expect(() => plan(date({ format }), berlin)).toThrow('set timeZone: UTC');
      expect(plan(date(berlin), { format, timeZone: 'Etc/UTC' }).column.format).toEqual([format]);
    },
  );

  test.each([
    ["H 'Zeit'", '1 Zeit'],
    ["'Z'yyyy", 'Z2024'],
    ["H 'GMT'XXX", '1 GMT+01:00'],
  ])('%s labels nothing', (format, text) => {
    expect(rewrite('2024-03-09', date(), { format, ...berlin })).toBe(text);
  });

  test('is refused in a template too', async () => {
    const { error } = await runJob({
      files: 'day\n2024-12-30\n',
      input: { fields: [date({ name: 'day' })] },
      steps: [{ addFields: [{ name: 'key', template: '{day:YYYYMMdd}' }] }],
    }).catch(({ message }) => ({ error: message }));
    expect(error).toContain('you probably mean "yyyyMMdd"');
  });

  test('is given no likely mask that would be refused too', () => {
    expect(() => plan(date({ format: 'd HH:mm:ss ms' }))).toThrow('write it like yyyy-MM-dd');
  });

  test('is refused at once when it is very long', () => {
    expect(() => plan(date({ format: 'y m '.repeat(100_000) }))).toThrow('longer than 1000 characters');
  });
});

describe('any mask', () => {
  const pick = fc.constantFrom;
  const run = fc.tuple(pick(...'GyYMLwWDdFEuaHkKhmsSZX'), pick(1, 1, 2, 2, 3, 4, 7)).map(([l, n]) => l.repeat(n));
  const literal = pick('', '', ' ', '.', ',', ':', '-', '0', "'", "''", "'Z'", "'t'", '😀', '\n');
  const pieces = fc.array(fc.tuple(fc.oneof(run, pick('yyyy-MM-dd', 'HH:mm:ss', 'ss.S', 'ss,SSSS')), literal), {
    minLength: 1,
    maxLength: 5,
  });
  const options = fc.record({
    type: pick('date'),
    format: pieces.map((all) => all.flat().join('')),
    timeZone: pick('UTC', 'Europe/Berlin', 'America/Havana'),
    locale: pick('en-US', 'de-DE'),
    lenient: fc.boolean(),
  });
  const instant = fc.oneof(
    pick(0n, -1n, 500_000n, 1_000_001n, 1_729_989_000_000_000n, 1_699_156_800_000_000n),
    pick(-62_135_596_800_000_000n, 253_402_300_799_999_999n, 86n * 10n ** 17n, -86n * 10n ** 17n),
    fc.bigInt({ min: -(10n ** 15n), max: 4n * 10n ** 15n }),
  );
  const noise = fc.tuple(fc.nat(), pick('', '-', ' ', '.', '0', '9'.repeat(20), '9'.repeat(400), 'Z', '\0', 'İ'));
  // The cap on time only cuts a slow machine's run short.
  const fuzz = (...property) =>
    fc.assert(fc.property(...property), { seed: 13, numRuns: 400, interruptAfterTimeLimit: 4000 });
  const generally = (from, convert, values, type) => convertAll([convertRows(from, convert)], values, type);

  test('is refused with a likely mask that has no such mistake', () => {
    let corrected = 0;
    fuzz(options, (given) => {
      const refusal = orJobError(() => dateWriter(column(given)));
      const likely = refusal instanceof JobError && /you probably mean (".*")/s.exec(refusal.message)?.[1];
      if (!likely) return;
      corrected++;
      dateWriter(column({ ...given, timeZone: 'UTC', format: JSON.parse(likely) }));
    });
    expect(corrected).toBeGreaterThan(0);
  });

  test('writes back only what it reads the same, and the kernels agree on any text', () => {
    let kept = 0;
    fuzz(options, fc.array(instant, { minLength: 4, maxLength: 4 }), noise, (given, instants, [at, added]) => {
      const planned = orJobError(() => plan(given));
      if (planned instanceof JobError) return;
      const { column, converts } = planned;
      const writing = { ...column, mayRound: true };
      const texts = convertAll([planText(writing)], instants, 'string');
      expect(texts).toEqual(instants.map(valueWriter(writing)));
      expect(texts.join()).not.toMatch(/NaN|undefined/);

      const cut = (text) => at % (text.length + 1);
      const inputs = [...texts, ...texts.map((text) => text.slice(0, cut(text)) + added + text.slice(cut(text)))];
      const values = convertAll(converts, inputs, 'date');
      expect(values).toEqual(generally({ name: 'v', type: 'string' }, valueReader(column), inputs, 'date'));

      const dates = [...instants, ...values.filter((value) => typeof value === 'bigint')];
      const written = convertAll([planText(column)], dates, 'string');
      expect(written).toEqual(generally(column, valueWriter(column), dates, 'string'));
      for (const [index, text] of written.entries()) {
        if (text.bad) continue;
        kept++;
        expect(valueReader(column)(text)).toBe(dates[index]);
      }
    });
    expect(kept).toBeGreaterThan(0);
  });
});
