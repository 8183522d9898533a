import { describe, expect, test } from 'vitest';
import { NameIndex, nearest } from '../../lib/columns/names';
import { outputOf, runJob } from '../support/run-job';

describe('matching names', () => {
  test.each([
    ['last_name', ['Last Name'], 0],
    [' LAST-NAME ', ['id', 'last_name'], 1],
    ['last name', ['last_name', 'Last Name'], 1],
    ['last-name', ['last_name', 'Last Name'], undefined],
    ['id', ['_id', 'id_'], undefined],
    ['-id', ['_id'], undefined],
    ['lastname', ['last_name'], undefined],
    ['a_b', ['a__b'], undefined],
  ])('%j among %j is at %s', (name, names, index) => {
    expect(new NameIndex(names).find(name)).toBe(index);
  });

  test('cat joins the spellings of different files, and keeps apart those of one', async () => {
    const files = { 'a.csv': 'Last Name\n1\n', 'b.csv': 'last_name\n2\n', 'c.csv': 'last-name,last name\n3,4\n' };
    expect(await outputOf({ files, job: { cat: { mode: 'union' } } })).toBe('Last Name,last-name\n1,\n2,\n4,3\n');
  });

  test('the header of a fixed file may be cut after a hyphen', async () => {
    const input = { format: 'fixed', fields: [{ name: 'post-code', width: 5 }] };
    expect(await outputOf({ files: 'Codes\nPost-\nN1 9A\n', input: { ...input, header: true } })).toBe(
      'post-code\nN1 9A\n',
    );
  });

  test('a union puts the own columns of many files each in its place', async () => {
    const files = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`${at}.csv`, `id,c${at}\n${at},x\n`]));
    const { parts } = await runJob({ files, job: { cat: { mode: 'union' } } });
    const rows = Object.keys(files).map((_, at) => `${at},${','.repeat(at)}x${','.repeat(59 - at)}`);
    expect(parts[0].trimEnd().split('\n').slice(1)).toEqual(rows);
  });
});

describe('"did you mean"', () => {
  test.each([
    ['nmae', 'name'],
    ['idd', 'id'],
    ['_id', 'id'],
    ['lastname', 'Last Name'],
    ['seperater', 'separator'],
    ['splitEvry', 'splitEvery'],
    ['adress2', 'address2'],
    ['order.csv', 'orders.csv'],
  ])('offers for %s the name %s', (name, near) => {
    expect(nearest(name, ['other', near])).toBe(near);
  });

  test.each([
    ['x', 'y'],
    ['id', 'ip'],
    ['zip', 'tip'],
    ['date', 'name'],
    ['region', 'reason'],
    ['min_price', 'max_price'],
    ['first_name', 'last_name'],
    ['address1', 'address2'],
    ['a.csv', 'b.csv'],
    ['users.csv', 'orders.csv'],
    ['sales-2024-03-09.csv', 'sales-2024-03-08.csv'],
  ])('does not offer for %s the name %s', (name, far) => {
    expect(nearest(name, [far])).toBeUndefined();
  });
});
