import { expect, test } from 'vitest';
import { planCat } from '../../lib/plan/cat';

const file = (path, types) => ({ path, columns: Object.entries(types).map(([name, type]) => ({ name, type })) });

test('a type mismatch names every column that clashes, and none that widens', () => {
  const files = [
    file('a.csv', { x: 'integer', n: 'integer', y: 'date' }),
    file('b.csv', { x: 'string', n: 'decimal', y: 'string' }),
  ];
  expect(() => planCat(files, { mode: 'exact', typeConversion: 'numeric' })).toThrow(
    '"x" is string here, but integer in a.csv; "y" is string here, but date in a.csv; declare',
  );
});

test('an empty intersection names the columns on both sides', () => {
  const files = [file('a.csv', { x: 'string' }), file('b.csv', { y: 'string' })];
  expect(() => planCat(files, { mode: 'intersection', typeConversion: 'numeric' })).toThrow(/"y" and none of "x"/);
});
