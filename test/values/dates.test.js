import { describe, expect, test, vi } from 'vitest';
import { instantOf } from '../../lib/values/dates/calendar';
import { bad, read, rewrite } from './columns';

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
  ])('%j with %j is %s', (text, options, instant) => {
    expect(read(text, date(options))).toBe(instantOf(Date.parse(instant)));
  });

  test.each([
    ['2023-02-30', {}, 'lenient: true'],
    ['2024-03-09 14:05:06.1234567', {}, 'below a microsecond'],
    ['2024-03-31 02:30', berlin, 'Europe/Berlin skip'],
    ['2011-12-30', { timeZone: 'Pacific/Apia' }, 'skip'],
    ['25/12/2024', {}, 'format: d/M/yyyy'],
    ['25/12/2024', { format: 'MM/dd/yyyy' }, 'swapped: try format: dd/MM/yyyy'],
    ['09/03/24', { format: 'dd/MM/yyyy' }, 'use yy'],
    ['09/03/2024 14:05', { format: 'dd/MM/yyyy' }, 'text follows the date'],
    ['09/03/2024 14:05', { format: 'dd/MM/yyyy hh:mm' }, 'dd/MM/yyyy HH:mm'],
    ['2024-03-09', { format: 'dd/MM/yyyy' }, 'remove the format'],
    ['9 März 2024', { format: 'd MMMM yyyy' }, 'locale'],
    ['Mon 2024-03-09', { format: 'E yyyy-MM-dd' }, 'no such date'],
    ['99999999999999999999', { format: 'yyyy', lenient: true }, 'no such date'],
  ])('%j with %j is a bad row that says %j', (text, options, advice) => {
    expect(read(text, date(options))).toEqual(bad(text, advice));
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
    ['2024-10-27 00:30', { format: 'yyyy-MM-dd HH:mm' }, berlin, '2024-10-27 02:30'],
  ])('%j read with %j and given %j is %j', (text, reading, writing, expected) => {
    expect(rewrite(text, date(reading), writing)).toBe(expected);
  });

  test.each([
    ['2024-03-09 14:05', { format: ['yyyy-MM-dd', 'yyyy-MM-dd HH:mm'] }, {}],
    ['2024-03-09', { format: 'yyyy-MM-dd' }, berlin],
    ['09/03/1924', { format: 'dd/MM/yy' }, {}],
    ['2024-03-09 14:05', { format: 'yyyy-MM-dd hh:mm', lenient: true }, {}],
    ['2024-03-09 14:05Z', { format: 'yyyy-MM-dd HH:mmX' }, { timeZone: 'Asia/Kolkata' }],
  ])('%j read with %j and given %j cannot be written back whole', (text, reading, writing) => {
    expect(rewrite(text, date(reading), writing)).toEqual(bad('the mask it was read with'));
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
