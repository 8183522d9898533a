import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { filter } from '../../lib/steps/filter/step';
import { utcText } from '../../lib/values/dates/iso';
import { compareRows, TYPES, valuesOf } from '../support/ordering.js';
import { outputOf, runJob } from '../support/run-job.js';
import { drive } from './drive.js';

const files = `id;s;i;d;t;b
1;apple;9;1,50;09.03.2024;yes
2;Zoë;10;1.000,25;10.03.2024;no
3;;;;;
4;😀;9007199254740993;-2,00;01.01.1960;y
`;
const input = {
  fields: [
    { name: 'i', type: 'integer' },
    { name: 'd', type: 'decimal', format: '#,##0.00', decimal: ',', group: '.' },
    { name: 't', type: 'date', format: 'dd.MM.yyyy', timeZone: 'Europe/Berlin' },
    { name: 'b', type: 'boolean' },
  ],
};
const filtering = (condition) => ({
  files,
  input,
  steps: [{ filter: condition }],
  output: { fields: ['id'], header: false },
});

test.each([
  [{ field: 's', equals: 'Zoë' }, '2'],
  [{ field: 's', notEquals: 'Zoë' }, '134'],
  [{ field: 's', lessThan: 'a' }, '2'],
  [{ field: 's', greaterThan: '\uffff' }, '4'],
  [{ field: 's', in: ['😀', 'app', 'apple'] }, '14'],
  [{ field: 's', in: [] }, ''],
  [{ field: 's', matches: 'p+l' }, '1'],
  [{ field: 's', matches: '^.?$' }, '4'],
  [{ field: 's', matches: '(?i)^z\\-?o' }, '2'],
  [{ field: 't', matches: '\\.2024$' }, '12'],
  [{ field: 't', isNull: true }, '3'],
  [{ field: 'I', isNull: false }, '124'],
  [{ field: 'i', greaterThan: 9.5 }, '24'],
  [{ field: 'i', in: ['9007199254740992', '010'] }, '2'],
  [{ field: 'i', atLeast: 9, atMost: 10 }, '12'],
  [{ field: 'd', equals: 1.5 }, '1'],
  [{ field: 'd', equals: '1.000,25' }, '2'],
  [{ field: 't', equals: '2024-03-09' }, '1'],
  [{ field: 't', lessThan: '10.03.2024' }, '14'],
  [{ field: 'b', equals: 'Y' }, '14'],
  [{ not: { field: 'i', atMost: 9 } }, '234'],
  [
    {
      any: [
        { field: 's', isNull: true },
        {
          all: [
            { field: 'b', equals: true },
            { field: 'd', lessThan: 0 },
          ],
        },
      ],
    },
    '34',
  ],
])('%j keeps the rows %s', async (condition, ids) => {
  const { parts, rows, error } = await runJob(filtering(condition));
  expect(error).toBeUndefined();
  expect(parts.join('').replaceAll('\n', '')).toBe(ids);
  expect(rows).toMatchObject({ read: 4, written: ids.length, filtered: 4 - ids.length });
});

describe('with otherwise: reject', () => {
  const all = [
    { field: 'i', isNull: false },
    {
      any: [
        { field: 'b', equals: false },
        { field: 't', atLeast: '2024-01-01' },
      ],
    },
  ];

  test('a row that fails is a bad row, blamed on the part that it fails', async () => {
    const { rows, rejects } = await runJob({ ...filtering({ all, otherwise: 'reject' }), job: { onError: 'reject' } });
    expect(rows).toMatchObject({ written: 2, rejected: 2, filtered: 0 });
    expect(rejects).toMatchObject([
      { line: 4, column: 'i', reason: expect.stringContaining('i is null, which fails the filter i isNull false') },
      {
        line: 5,
        reason: expect.stringContaining('b is "true" and t is "1960-01-01", which fails the filter (b equals'),
      },
    ]);
  });

  test('it stops the run by default', async () => {
    await expect(outputOf(filtering({ all, otherwise: 'reject' }))).rejects.toThrow('line 4, column "i"');
  });
});

test.each([
  [{ field: 'i', equals: 'many' }, /filter.equals: "many" is not a/],
  [{ field: 't', in: ['2024-03-09', 'soon'] }, /in\[1]: "soon" is not a date.*2024-03-09/],
  [{ not: { field: 'ii', isNull: true } }, /not.field: there is no column "ii"/],
  [{ field: 's', notEquals: '' }, /use isNull/],
  [{ field: 's' }, /needs one of equals/],
  [{ equals: 'a' }, /needs a field/],
  [{ field: 's', equals: 'a', not: { field: 's', equals: 'b' } }, /both field and not/],
  [{ all: [{ field: 's', equal: 'a' }] }, /^[^\n]*did you mean equals\?$/],
  [{ not: { field: 's', equals: 'a', otherwise: 'reject' } }, /not.otherwise: is an unknown key/],
])('%j is a job error', async (condition, message) => {
  await expect(outputOf(filtering(condition))).rejects.toThrow(message);
});

test('comparisons follow the order of the type, however the rows are cut', () => {
  const SIGNS = { equals: [0], notEquals: [-1, 1], lessThan: [-1], atMost: [-1, 0], greaterThan: [1], atLeast: [0, 1] };
  const cases = fc.constantFrom(...TYPES).chain((type) => {
    const values = valuesOf(type).filter((value) => !/NaN|Infinity/.test(value));
    return fc.tuple(
      fc.constant(type),
      fc.array(values, { maxLength: 60, size: 'max' }),
      fc.array(fc.nat(), { minLength: 1 }),
    );
  });
  const keys = fc.constantFrom('in', ...Object.keys(SIGNS));
  const property = fc.property(cases, keys, fc.integer({ min: 1, max: 40 }), ([type, values, picks], key, cut) => {
    const present = values.filter((value) => value !== null);
    fc.pre(present.length > 0);
    const constants = picks.map((pick) => present[pick % present.length]);
    const texts = constants.map((value) => (type === 'date' ? utcText(value) : value));
    const order = (a, b) => compareRows([{ index: 0, type }])([a], [b]);
    const holds = (value) => {
      if (value === null) return key === 'notEquals';
      if (key === 'in') return constants.some((constant) => order(value, constant) === 0);
      return SIGNS[key].includes(order(value, constants[0]));
    };
    const condition = { field: 'v', [key]: key === 'in' ? texts : texts[0] };
    const rows = values.map((value) => [value]);
    expect(drive(filter, condition, [{ name: 'v', type }], rows, { cuts: [cut] }).rows.flat()).toEqual(
      values.filter(holds),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});
