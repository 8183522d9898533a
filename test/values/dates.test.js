import { describe, expect, test, vi } from 'vitest';
import { instantOf } from '../../lib/values/dates/calendar';
import { outputOf, runJob } from '../support/run-job';
import { bad, plan, read, rewrite } from './columns';

const date = (options) => ({ type: 'date', ...options });
const berlin = { timeZone: 'Europe/Berlin' };
const saoPaulo = { timeZone: 'America/Sao_Paulo' };

describe('reading', () => {
  test.each([
    ['2024-03-09', {}, '2024-03-09T00:00Z'],
    [' 2024-03-09 14:05 ', berlin, '2024-03-09T13:05Z'],
    ['2024-03-09T14:05:06.120000+05:30', berlin, '2024-03-09T08:35:06.120Z'],
    ['2024-03-09 14:05:06,5 UTC', {}, '2024-03-09T14:05:06.500Z'],
    ['20240309T140506Z', {}, '2024-03-09T14:05:06Z'],
    ['0001-01-01', {}, '0001-01-01T00:00Z'],
    ['2024-10-27 02:30', berlin, '2024-10-27T01:30Z'],
    ['2024-03-31 02:30', { ...berlin, lenient: true }, '2024-03-31T01:30Z'],
    ['2017-10-15', saoPaulo, '2017-10-15T03:00Z'],
    ['15.10.2017', { ...saoPaulo, format: 'dd.MM.yyyy' }, '2017-10-15T03:00Z'],
    ['2023-2-30 25:00:00.1230009 or so', { lenient: true }, '2023-03-03T01:00:00.123Z'],
    ['31/12/49', { format: 'dd/MM/yy' }, '2049-12-31T00:00Z'],
    ['01/01/50', { format: 'dd/MM/yy' }, '1950-01-01T00:00Z'],
    ['09-MAR-2024', { format: 'dd-MMM-yyyy' }, '2024-03-09T00:00Z'],
    ['3/9/2024', { format: ['yyyy-MM-dd', 'M/d/yyyy'] }, '2024-03-09T00:00Z'],
    ['2024 March 2 Sat', { format: 'yyyy MMMM F E' }, '2024-03-09T00:00Z'],
    ['2024-03 2 6', { format: 'yyyy-MM W u' }, '2024-03-09T00:00Z'],
    ['15 March 44 BC', { format: 'd MMMM yyy G', lenient: true }, '-000043-03-15T00:00Z'],
    ['Sat Mar 09 14:05:00 PST 2024', { format: 'EEE MMM dd HH:mm:ss zzz yyyy' }, '2024-03-09T22:05Z'],
    ['2024-10-27 02:30 CEST', { ...berlin, format: 'yyyy-MM-dd HH:mm z' }, '2024-10-27T00:30Z'],
    ['2024-03-09 24 GMT-3:30', { format: 'yyyy-MM-dd kk z' }, '2024-03-09T03:30Z'],
    ['2024/03/09', berlin, '2024-03-08T23:00Z'],
    ['2024.3.9 7:05:06.5', {}, '2024-03-09T07:05:06.500Z'],
    ['9 Sept 2024', {}, '2024-09-09T00:00Z'],
    ['09-MAR-2024 14:05+01:00', {}, '2024-03-09T13:05Z'],
    ['March 9, 2024, 12:05 AM', {}, '2024-03-09T00:05Z'],
    ['Mar 9 2024 2:05 pm', { lenient: true }, '2024-03-09T14:05Z'],
    ['9. März 2024', { locale: 'de-DE' }, '2024-03-09T00:00Z'],
    ['9 févr. 2024', { locale: 'fr-FR' }, '2024-02-09T00:00Z'],
    ['9 Sep 2024', { format: 'd MMM yyyy', locale: 'en-AU' }, '2024-09-09T00:00Z'],
    ['sam 3 févr 2024', { format: 'E d MMM yyyy', locale: 'fr-FR' }, '2024-02-03T00:00Z'],
    ['9.Jan.2024', { format: 'd.MMM.yyyy', locale: 'de-DE' }, '2024-01-09T00:00Z'],
    ['9.Jan..2024', { format: 'd.MMM.yyyy', locale: 'de-DE' }, '2024-01-09T00:00Z'],
    ['06.5', { format: 'ss.SSS' }, '1970-01-01T00:00:06.500Z'],
    ['06,250000000', { format: 'ss,S' }, '1970-01-01T00:00:06.250Z'],
    ['06025000', { format: 'ssSSSSSS' }, '1970-01-01T00:00:06.025Z'],
    ['06:0250', { format: 'ss:SSSS' }, '1970-01-01T00:00:06.025Z'],
    ['14050625', { format: 'HHmmssSS' }, '1970-01-01T14:05:06.250Z'],
    ['065', { format: 'ssS' }, '1970-01-01T00:00:06.500Z'],
    ['06:5', { format: 'ss:S' }, '1970-01-01T00:00:06.005Z'],
    ['-86400.25', { epoch: 'seconds' }, '1969-12-30T23:59:59.750Z'],
    ['1709993100250', { epoch: 'milliseconds', ...berlin }, '2024-03-09T14:05:00.250Z'],
    ['45360,58680556', { epoch: 'excel', decimal: ',', ...berlin }, '2024-03-09T13:05Z'],
    ['61', { epoch: 'excel' }, '1900-03-01T00:00Z'],
    ['43023', { epoch: 'excel', ...saoPaulo }, '2017-10-15T03:00Z'],
  ])('%j with %j is %s', (text, options, instant) => {
    expect(read(text, date(options))).toBe(instantOf(Date.parse(instant)));
  });

  test.each([
    ['2023-02-30', {}, 'no such date'],
    ['2024-03-09 14:05:06.1234567', {}, 'below a microsecond'],
    ['2024-03-31 02:30', berlin, 'Europe/Berlin skip'],
    ['2011-12-30', { timeZone: 'Pacific/Apia' }, 'skip'],
    ['25/12/2024', {}, 'format: dd/MM/yyyy'],
    ['09/03/2024', {}, 'format: dd/MM/yyyy if the day is first (9 March 2024), or MM/dd/yyyy if the month is (3 Sep'],
    ['9.3.2024 14:05', {}, 'or M.d.yyyy HH:mm'],
    ['9-Mar-24', {}, 'format: dd-MMM-yy'],
    ['30 Feb 2024', {}, 'no such date'],
    ['9 März 2024', {}, 'locale'],
    ['2024/03-09', {}, 'give a format'],
    ['20240309140500', {}, 'format: yyyyMMddHHmmss'],
    ['1709993100', {}, 'epoch: seconds'],
    ['1709993100', { lenient: true }, 'epoch: seconds'],
    ['45360', {}, 'epoch: excel'],
    ['1709993100250', { epoch: 'seconds' }, 'check the unit'],
    ['1.70999E+09', { epoch: 'seconds' }, 'spreadsheet'],
    ['0.5', { epoch: 'microseconds' }, 'below a microsecond'],
    ['60.99', { epoch: 'excel' }, 'below 61'],
    ['45382.1', { epoch: 'excel', ...berlin }, 'Europe/Berlin skip'],
    ['06.1234567', { format: 'ss.S' }, 'below a microsecond'],
    ['06.1000000000', { format: 'ss.S' }, 'over nine digits'],
    ['25/12/2024', { format: 'MM/dd/yyyy' }, 'swapped: try format: dd/MM/yyyy'],
    ['09/03/24', { format: 'dd/MM/yyyy' }, 'use yy'],
    ['09/03/2024 14:05', { format: 'dd/MM/yyyy' }, 'text follows the date'],
    ['09/03/2024 14:05', { format: 'dd/MM/yyyy' }, 'try format: dd/MM/yyyy HH:mm'],
    ['2024-03-09', { format: 'dd/MM/yyyy' }, 'remove the format'],
    ['9 März 2024', { format: 'd MMMM yyyy' }, 'locale'],
    ['Mon 2024-03-09', { format: 'E yyyy-MM-dd' }, 'no such date'],
    ['99999999999999999999', { format: 'yyyy', lenient: true }, 'no such date'],
  ])('%j with %j is a bad row that says %j', (text, options, advice) => {
    expect(read(text, date(options))).toEqual(bad(text, advice));
  });

  test.each(['2023-02-30', '2024-03-09 14:05 PST', '2024-03-09 14:05:06.1234567'])(
    'the refusal of %j does not suggest lenient, which would change it',
    (text) => expect(read(text, date()).bad).not.toContain('lenient'),
  );

  test("a filter's constant that is not ISO 8601 is read by the column's mask", async () => {
    const input = { fields: [date({ name: 'v', format: 'yyyy/dd/MM' })] };
    const steps = [{ filter: { field: 'v', equals: '2024/03/09' } }];
    expect(await outputOf({ files: 'v\n2024/03/09\n2024/09/03\n', input, steps })).toBe('v\n2024/03/09\n');
  });
});

describe('writing', () => {
  test.each([
    ['2024-03-09 00:00', berlin, {}, '2024-03-09'],
    ['2024-03-09', berlin, { timeZone: 'UTC' }, '2024-03-08T23:00:00.000Z'],
    ['2017-10-15', saoPaulo, {}, '2017-10-15'],
    ['2024-03-09 00:05', {}, { format: 'G D F W w k K h a' }, 'AD 69 2 2 10 24 0 12 AM'],
    ['2024-12-30', {}, { format: 'YYYY-ww yyyy', locale: 'de-DE' }, '2025-01 2024'],
    ['2024-03-09', {}, { format: 'd MMMM, LLLL', locale: 'pl-PL' }, '9 marca, marzec'],
    ['2024-07-01', {}, { ...berlin, format: 'z, zzzz, Z, X' }, 'CEST, Central European Summer Time, +0200, +02'],
    ['1800-01-01', {}, { ...berlin, format: 'HH:mm:ss' }, '01:00:00'],
    ['09/03/24', { format: 'dd/MM/yy' }, {}, '09/03/24'],
    ['2024-10-27 01:30', { format: 'yyyy-MM-dd HH:mm' }, berlin, '2024-10-27 02:30'],
    ['2024-10-27 00:30Z', { format: 'yyyy-MM-dd HH:mmXXX' }, berlin, '2024-10-27 02:30+02:00'],
    ['2024-10-27 00:30', {}, { format: 'HH:mm', ...berlin }, '02:30'],
    ['9999-12-31 23:59:59.999999', {}, {}, '9999-12-31T23:59:59.999999Z'],
    ['0001-01-01 00:00:00.000001', {}, {}, '0001-01-01T00:00:00.000001Z'],
    ['2024-03-09 00:00:00.00012', {}, {}, '2024-03-09T00:00:00.000120Z'],
    ['1969-12-31 23:59:59.987654', {}, { format: 'ss.S ss,SSSS ss.SSSSSSSS' }, '59.9 59,9876 59.98765400'],
    ['06.500', { format: 'ss.S' }, {}, '06.5'],
    ['06.50012', { format: 'ss.S' }, {}, '06.50012'],
    ['06.5', { format: 'ss.SSS' }, {}, '06.500'],
    ['06.1234569', { format: 'ss.SSS', lenient: true }, {}, '06.123456'],
    ['1970-01-01 00:00:00.0035', {}, { type: 'integer' }, '4'],
    ['1970-01-01 00:00:00.0035', {}, { type: 'integer', rounding: 'floor' }, '3'],
    ['1969-12-31 23:59:59.9999', {}, { type: 'decimal' }, '-0.1'],
    ['2024-03-09 14:05:00.25', {}, { epoch: 'seconds' }, '1709993100.25'],
    ['2024-03-09 14:05:00.25', {}, { epoch: 'seconds', type: 'integer' }, '1709993100'],
    ['2024-03-09 11:00', {}, { epoch: 'excel', ...berlin }, '45360.5'],
    ['09.03.2024', { format: 'dd.MM.yyyy' }, { epoch: 'milliseconds', type: 'string' }, '1709942400000'],
    ['45360.586805555555', { epoch: 'excel' }, {}, '45360.586805555555'],
    ['86400', { epoch: 'seconds' }, { format: 'd MMM' }, '2 Jan'],
    ['86400', { epoch: 'seconds' }, { type: 'integer' }, '86400000'],
  ])('%j read with %j and given %j is %j', (text, reading, writing, expected) => {
    expect(rewrite(text, date(reading), writing)).toBe(expected);
  });

  test.each([
    ['2024-03-09 14:05', { format: ['yyyy-MM-dd', 'yyyy-MM-dd HH:mm'] }, {}],
    ['2024-03-09', { format: 'yyyy-MM-dd' }, berlin],
    ['09/03/1924', { format: 'dd/MM/yy' }, {}],
    ['2024-10-27 02:30+02:00', { format: ['yyyy-MM-dd HH:mm', 'yyyy-MM-dd HH:mmXXX'], ...berlin }, {}],
    ['06.000001', { format: ['ss', 'ss.S'] }, {}],
    ['06.000001', { format: ['ssSSS', 'ss.S'] }, {}],
    ['2024-03-09 14:05Z', { format: 'yyyy-MM-dd HH:mmX' }, { timeZone: 'Asia/Kolkata' }],
  ])('%j read with %j and given %j cannot be written back whole', (text, reading, writing) => {
    expect(rewrite(text, date(reading), writing)).toEqual(bad('the mask it was read with'));
  });
});

describe('epoch', () => {
  test('gives the unit of a number that becomes a date', () => {
    expect(rewrite('86400', { type: 'integer' }, date({ epoch: 'seconds', format: 'd MMM' }))).toBe('2 Jan');
  });

  test("refuses what Excel's days cannot hold", () => {
    expect(rewrite('1900-02-28', date(), { epoch: 'excel' })).toEqual(bad('before March 1900'));
    expect(rewrite('45592.02', date({ epoch: 'excel' }), berlin)).toEqual(bad('would not read back'));
  });

  test('is refused on a column that is not a date, and beside a mask', () => {
    expect(() => plan({ type: 'integer', epoch: 'seconds' })).toThrow('give it type: date');
    expect(() => plan(date({ epoch: 'seconds', format: 'yyyy' }))).toThrow('either a number or has a mask');
  });

  const job = { files: 'v\n1709993100\n', input: { fields: [date({ name: 'v', epoch: 'seconds' })] } };

  test('is a number in JSON', async () => {
    expect(await outputOf({ ...job, output: { format: 'jsonl' } })).toBe('{"v":1709993100}\n');
  });

  test('is never cut to a length', async () => {
    expect((await runJob({ ...job, output: { fields: [{ name: 'v', length: 8 }] } })).error).toContain('holds 8');
  });
});

test('English dates in UTC never wait for Intl', async () => {
  // Fresh modules, since the tests above have filled their caches.
  vi.resetModules();
  const { rewrite } = await import('./columns');
  const formats = vi.spyOn(Intl, 'DateTimeFormat');
  expect(rewrite('9 March 2024', date({ format: 'd MMMM yyyy' }), { format: 'EEE w z' })).toBe('Sat 10 UTC');
  expect(formats).not.toHaveBeenCalled();
  formats.mockRestore();
});

test('a month is read with its accent as a character of its own', async () => {
  const input = { fields: [{ name: 'day', type: 'date', format: 'd. MMMM yyyy', locale: 'de-DE' }] };
  const output = { fields: [{ name: 'day', format: 'yyyy-MM-dd' }] };
  expect(await outputOf({ files: 'day\n4. Ma\u0308rz 2021\n', input, output })).toBe('day\n2021-03-04\n');
});
