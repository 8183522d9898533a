import { expect, test } from 'vitest';
import { outputOf, runJob } from '../support/run-job.js';

const input = {
  fields: [
    { name: 'n', type: 'decimal' },
    { name: 't', type: 'date' },
  ],
};
const adding = (...entries) => ({
  files: 's,n,t\nZoë,1.255,2024-03-09 14:05:00\nBo,,\n',
  input,
  steps: [{ addFields: entries }],
  output: { fields: ['new'], header: false, separator: '|', nullText: 'null' },
});

test.each([
  [{ value: '007' }, '007', '007'],
  [{ value: null, type: 'integer' }, 'null', 'null'],
  [{ value: ' a ', trim: 'both' }, 'a', 'a'],
  [{ value: '007', type: 'integer' }, '7', '7'],
  [{ value: '1.000', type: 'decimal', format: '#,##0.00', decimal: ',', group: '.' }, '1.000,00', '1.000,00'],
  [{ value: '09/03/2024', type: 'date', format: 'dd/MM/yyyy' }, '09/03/2024', '09/03/2024'],
  [{ value: '2024-03-09', type: 'date', format: 'dd/MM/yyyy' }, '09/03/2024', '09/03/2024'],
  [{ template: '{{{S}}} {n} {n:000.0} {t:HH:mm}' }, '{Zoë} 1.255 001.3 14:05', '{Bo}   '],
  [{ template: '{n}' }, '1.255', 'null'],
  [{ template: '1{t:yyyy}', type: 'integer' }, '12024', '1'],
  [{ from: 'rowNumber', format: '000' }, '001', '002'],
  [{ from: 'sourceLine', type: 'string' }, '2', '3'],
])('%j gives %j and %j', async (entry, first, second) => {
  expect(await outputOf(adding({ name: 'new', ...entry }))).toBe(`${first}\n${second}\n`);
});

test('an entry sees the ones before it', async () => {
  const entries = [
    { name: 'row', from: 'rowNumber' },
    { name: 'new', template: '{s}{row:00}' },
  ];
  expect(await outputOf(adding(...entries))).toBe('Zoë01\nBo02\n');
});

test.each([4, 1 << 18])('rows know their file and line after a sort, in chunks of %i bytes', async (chunkBytes) => {
  const origins = ['sourcePath', 'sourceName', 'sourceLine', 'rowNumber'].map((from) => ({ name: from, from }));
  const { parts, columns } = await runJob({
    files: { 'in/a.csv': 'v\n"1\n"\n3\n0\n', 's3://bucket/b #1.csv': 'v\n2\n4\n' },
    steps: [{ filter: { field: 'v', notEquals: 0 } }, { sort: { by: ['v'] } }, { addFields: origins }],
    output: { header: false },
    chunkBytes,
  });
  expect(parts).toEqual([
    '"1\n",in/a.csv,a.csv,2,1\n2,s3://bucket/b #1.csv,b #1.csv,2,2\n3,in/a.csv,a.csv,4,3\n4,s3://bucket/b #1.csv,b #1.csv,3,4\n',
  ]);
  expect(columns.map(({ type }) => type).slice(1)).toEqual(['string', 'string', 'integer', 'integer']);
});

test('row numbers run on across batches', async () => {
  const numbers = Array.from({ length: 1200 }, (_, row) => row + 1);
  const steps = [{ addFields: [{ name: 'row', from: 'rowNumber' }] }];
  expect(await outputOf({ files: `v\n${numbers.join('\n')}`, steps, chunkBytes: 500 })).toBe(
    `v,row\n${numbers.map((number) => `${number},${number}\n`).join('')}`,
  );
});

test('a value that breaks its options is a bad row', async () => {
  const job = { onError: 'reject' };
  const { parts, rejects } = await runJob({ ...adding({ name: 'new', template: '{s}', maxLength: 2 }), job });
  expect(parts).toEqual(['Bo\n']);
  expect(rejects).toMatchObject([{ line: 2, column: 'new', reason: expect.stringContaining('maxLength') }]);
});

test('a template is held to limits.recordBytes', async () => {
  const job = { limits: { recordBytes: 64 } };
  await expect(outputOf({ ...adding({ name: 'new', template: '{s}'.repeat(20) }), job })).rejects.toThrow(
    'recordBytes',
  );
});

test.each([
  [{}, 'exactly one of'],
  [{ value: 'a', from: 'rowNumber' }, 'exactly one of'],
  [{ name: 's', value: 'a' }, 'two columns would be named "s"'],
  [{ value: '1.5', type: 'integer' }, 'addFields[0].value: "1.5" is not an integer'],
  [{ template: '{new}' }, 'addFields[0].template: there is no column "new"'],
  [{ template: '{s:000}' }, 'takes no mask'],
  [{ template: '{s' }, 'never closed'],
])('%j is a job error', async (entry, words) => {
  await expect(outputOf(adding({ name: 'new', ...entry }))).rejects.toThrow(words);
});
