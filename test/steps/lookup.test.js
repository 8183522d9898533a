import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expectSameOutcome, expectSameResult } from '../fan-out/same-result.js';
import { query } from '../formats/duckdb.js';
import { caseOf, outputOf, runJob } from '../support/run-job.js';

const csv = (...lines) => `${lines.join('\n')}\n`;
const typed = (types) => ({ fields: Object.entries(types).map(([name, type]) => ({ name, type })) });

const PARCELS = csv('n,depot', '1,KI', '2,ZZ', '3,', '4,UL', '5,KI');
const DEPOTS = csv('depot,town,docks', 'UL,Ulm,', 'KI,Kiel,4', ',Nowhere,0', ',Elsewhere,0');
const TWICE = csv('depot,town', 'KI,Kiel', 'PA,Passau', 'UL,Ulm', 'PA,Pasing', 'KI,Kirn');

/** `options` are those of one step, or of several. */
const lookingUp = (options, { rows = PARCELS, table = DEPOTS, keys, job, ...more } = {}) => ({
  files: { 'in.csv': rows, 't.csv': table },
  steps: [options].flat().map((each) => ({ lookup: { table: 't', by: ['depot'], ...each } })),
  job: { tables: { t: { path: 't.csv', ...keys } }, ...job },
  ...more,
});
const linesOf = async (...given) => (await outputOf(lookingUp(...given))).trimEnd().split('\n');
const errorOf = async (...given) => (await runJob(lookingUp(...given))).error;

describe('lookup', () => {
  test('appends all but the keys, and null neither matches nor is a duplicate', async () => {
    expect(await linesOf({})).toEqual([
      'n,depot,town,docks',
      '1,KI,Kiel,4',
      '2,ZZ,,',
      '3,,,',
      '4,UL,Ulm,',
      '5,KI,Kiel,4',
    ]);
  });

  test('gives a default to the unmatched alone, and each field its own', async () => {
    const fields = [
      { name: 'docks', rename: 'a', default: '-1' },
      { name: 'docks', rename: 'b', default: '9' },
      'docks',
    ];
    const lines = await linesOf({ fields }, { keys: typed({ docks: 'integer' }) });
    expect(lines.slice(0, 5)).toEqual(['n,depot,a,b,docks', '1,KI,4,4,4', '2,ZZ,-1,9,', '3,,-1,9,', '4,UL,,,']);
  });

  test('counts the rows that it drops as filtered, and not the rows of the table as read', async () => {
    const { rows, tableRows } = await runJob(lookingUp({ unmatched: 'drop' }));
    expect([rows, tableRows]).toMatchObject([{ read: 5, written: 3, filtered: 2 }, [4]]);
  });

  test('rejects the unmatched, naming their key', async () => {
    const { parts, rejects } = await runJob(
      lookingUp({ unmatched: 'reject', fields: 'town' }, { job: { onError: 'reject' } }),
    );
    expect(parts).toEqual([csv('n,depot,town', '1,KI,Kiel', '4,UL,Ulm', '5,KI,Kiel')]);
    expect(rejects).toMatchObject([
      { line: 3, column: 'depot', record: '2,ZZ', reason: expect.stringContaining('depot is "ZZ"') },
      { line: 4 },
    ]);
  });

  test('minds no duplicate when it appends nothing', async () => {
    expect(await linesOf({ matched: 'drop' }, { table: TWICE })).toEqual(['n,depot', '2,ZZ', '3,']);
    expect(await linesOf({ unmatched: 'drop', fields: [] }, { table: TWICE })).toEqual([
      'n,depot',
      '1,KI',
      '4,UL',
      '5,KI',
    ]);
  });

  test('fails at a duplicate that no row uses, naming the key and both lines', async () => {
    const error = await errorOf({}, { table: TWICE, rows: 'n,depot\n', job: { onError: 'reject' } });
    expect(error).toMatch(/^t\.csv, line 6: depot is "KI" both here and in line 2.*duplicates/);
  });

  test('gives a row for each of more duplicates than it pairs at once', async () => {
    const table = csv('depot,i', ...Array.from({ length: 9000 }, (_, i) => `KI,${i}`));
    const each = (n) => Array.from({ length: 9000 }, (_, i) => `${n},KI,${i}`);
    expect(await linesOf({ duplicates: 'all' }, { table })).toEqual([
      'n,depot,i',
      ...each(1),
      '2,ZZ,',
      '3,,',
      '4,UL,',
      ...each(5),
    ]);
  });

  test("takes the latest date that is not after the row's, with its mask", async () => {
    const rows = csv('at', '2024-05-01T00:00:00Z', '2024-04-30T23:59:59.999999Z', '1969-01-01T00:00:00Z');
    const keys = { fields: [{ name: 'from', type: 'date', format: 'dd.MM.yyyy' }] };
    const given = { rows, table: csv('from', '01.05.2024', '01.06.1969'), keys, input: typed({ at: 'date' }) };
    const lines = await linesOf({ by: [], asOf: { at: 'from' }, fields: ['from'] }, given);
    expect(lines.map((line) => line.split(',')[1])).toEqual(['from', '01.05.2024', '01.06.1969', '']);
  });

  test.each([
    [{ by: ['dept'] }, {}, /by\[0\]: there is no column "dept"/],
    [{ by: { depot: 'code' } }, {}, /by\.depot: in the table "t", there is no column "code"/],
    [{ fields: ['twon'] }, {}, /fields\[0\]: in the table "t".*did you mean "town"/],
    [{ fields: [{ name: 'town', rename: 'n' }] }, {}, /has a column "n" already/],
    [{ by: { n: 'docks' } }, { keys: typed({ docks: 'integer' }) }, /"n" has the type string.*integer/],
    [{ by: { n: 'docks' } }, {}, /has a column "depot" already/],
    [{ asOf: { n: 'docks' } }, {}, /asOf\.n: compares dates or numbers/],
    [{ fields: [{ name: 'docks', default: 'many' }] }, { keys: typed({ docks: 'integer' }) }, /fields\[0\]\.default/],
    [{}, { keys: { steps: [{ sort: { by: ['size'] } }] } }, /^tables\.t\.steps\[0\]\.sort/],
  ])('%j is a job error with %j', async (options, more, message) => {
    expect(await errorOf(options, more)).toMatch(message);
  });

  test.each([
    [{ table: 'u' }, {}, /steps\[0\]\.lookup\.table: there is no table "u"; the tables are "t"/],
    [{}, { keys: { steps: [{ lookup: { table: 't', by: 'depot' } }] } }, /only the tables above it/],
    [{ by: [] }, {}, /by: is missing/],
    [{ asOf: { a: 'b', c: 'd' } }, {}, /asOf: takes one column/],
    [{ matched: 'drop', unmatched: 'drop' }, {}, /would leave no row/],
    [{ matched: 'drop', fields: ['town'] }, {}, /appends nothing/],
    [
      {},
      { keys: { exclude: '${p}' }, job: { params: { p: 'x' }, triggers: { upload: 'main', inject: ['p'] } } },
      /tables\.t\.exclude: an upload may set/,
    ],
  ])('%j is an invalid job with %j', (options, more, message) => {
    expect(() => caseOf(lookingUp(options, more))).toThrow(message);
  });
});

describe('a table', () => {
  test('fails the run at a bad row, even where rows are rejected', async () => {
    const error = await errorOf({}, { keys: typed({ town: 'integer' }), job: { onError: 'reject' } });
    expect(error).toMatch(/^t\.csv, line 2, column "town"/);
  });

  test('is refused by name as soon as it is too large', async () => {
    const table = csv('depot,town', ...Array.from({ length: 2000 }, (_, i) => `d${i},town`), 'a,bad,row');
    const error = await errorOf({}, { table, job: { limits: { tableBytes: 5000 } }, chunkBytes: 1000 });
    expect(error).toMatch(/the table "t".*limits\.tableBytes/);
  });

  test('is held and indexed once, however many steps use it', async () => {
    const table = csv('depot,town', ...Array.from({ length: 1000 }, (_, i) => `d${i},town`));
    const steps = ['a', 'b', 'c', 'd'].map((rename) => ({ fields: [{ name: 'town', rename }] }));
    expect(await errorOf(steps, { table, job: { limits: { tableBytes: 55_000 } } })).toBeUndefined();
    expect(await errorOf(steps, { table, job: { limits: { tableBytes: 45_000 } } })).toMatch(/tableBytes/);
  });

  test('has its header found below a title, by the columns that are looked up', async () => {
    const lines = await linesOf({ fields: ['town'] }, { table: `Depots,as of,May\n${DEPOTS}` });
    expect(lines[1]).toBe('1,KI,Kiel');
  });

  test('that is empty matches nothing, and never loses a column silently', async () => {
    expect(await linesOf({ matched: 'drop' }, { table: '' })).toHaveLength(6);
    expect((await linesOf({ fields: [{ name: 'town', default: '?' }] }, { table: '' }))[1]).toBe('1,KI,?');
    expect((await linesOf({}, { table: '', keys: { fields: ['depot', 'town'] } }))[0]).toBe('n,depot,town');
    expect(await errorOf({}, { table: '' })).toMatch(/"t" is empty, so its columns are unknown/);
  });

  test("serves a later table's steps and an input's own, in shards as in one process", async () => {
    const lookup = (table, by) => [{ lookup: { table, by } }];
    const { parts, tableRows } = await expectSameResult(
      {
        files: { 'a.csv': PARCELS, 'b.csv': PARCELS, 't.csv': DEPOTS, 'u.jsonl': '{"town":"Kiel","coast":true}\n' },
        input: { steps: lookup('t', 'depot') },
        job: { tables: { u: { path: 'u.jsonl' }, t: { path: 't.csv', steps: lookup('u', 'town') } } },
      },
      { shardBytes: 12 },
    );
    expect([parts[0].split('\n')[10], tableRows]).toEqual(['5,KI,Kiel,4,true', [1, 4]]);
  });

  test.each([
    ['a duplicate', { table: TWICE }],
    ['a bad row', { keys: typed({ town: 'date' }) }],
    ['a missing column', { keys: { fields: ['size'] } }],
    ['its size', { job: { limits: { tableBytes: 10 } } }],
  ])('fails a fan-out for %s as it does one process', async (_, more) => {
    expect((await expectSameOutcome(lookingUp({}, more), { shardBytes: 12 })).error).toMatch(/t\.csv|"t"/);
  });
});

test('look-ups agree with DuckDB', async () => {
  const oneOf = (...values) => fc.constantFrom(...values, null);
  const row = fc.tuple(
    oneOf('a', 'A', 'ab', 'é', 'É', 'a'.repeat(300)),
    oneOf('0', '-1', '10', '10.0', '2.50', '2.5'),
    oneOf('-20', '-3', '0', '5', '100', '9007199254740993'),
  );
  const TYPES = { s: 'VARCHAR', d: 'DECIMAL(9,2)', i: 'BIGINT' };
  const choices = fc.record({
    rows: fc.array(row, { minLength: 1, maxLength: 25, size: 'max' }),
    table: fc.array(row, { minLength: 1, maxLength: 25, size: 'max' }),
    keys: fc.constantFrom(['s'], ['s'], ['d'], ['i'], ['s', 'd'], ['s', 'i'], ['d', 's', 'i']),
    isAsOf: fc.boolean(),
    ignoreCase: fc.boolean(),
    duplicates: fc.constantFrom('fail', 'first', 'last', 'all'),
    unmatched: fc.constantFrom('keep', 'drop'),
    chunkBytes: fc.constantFrom(40, undefined),
  });
  const asCsv = (id, list) => csv(`${id},s,d,i`, ...list.map((values, at) => [at, ...values].join()));
  const asSql = (list) => {
    const literal = (value, at) => `${value === null ? 'NULL' : `'${value}'`}::${Object.values(TYPES)[at]}`;
    return `(VALUES ${list.map((values, at) => `(${at}, ${values.map(literal)})`)})`;
  };

  const agrees = async ({ rows, table, keys, isAsOf, chunkBytes, ...options }) => {
    const last = isAsOf && keys.at(-1) !== 's' ? keys.at(-1) : undefined;
    const by = last ? keys.slice(0, -1) : keys;
    const types = typed({ d: 'decimal', i: 'integer' });
    const { parts, error } = await runJob(
      lookingUp(
        { ...options, by, asOf: last && { [last]: last }, fields: ['m'] },
        {
          rows: asCsv('n', rows),
          table: asCsv('m', table),
          keys: types,
          input: types,
          chunkBytes,
          output: { fields: ['n', 'm'] },
        },
      ),
    );

    const of = (side, key) => (key === 's' && options.ignoreCase ? `lower(${side}.s)` : `${side}.${key}`);
    const tables = `WITH r(n, s, d, i) AS ${asSql(rows)}, t(m, s, d, i) AS ${asSql(table)}`;
    if (options.duplicates === 'fail') {
      const known = keys.map((key) => `${key} IS NOT NULL`).join(' AND ');
      const twice = await query(
        `${tables} SELECT 1 FROM t WHERE ${known} GROUP BY ${keys.map((key) => of('t', key))} HAVING count(*) > 1`,
      );
      if (twice.length > 0) return void expect(error).toMatch(/has that key twice/);
    }
    const on = keys.map((key) => `${of('t', key)} ${key === last ? '<=' : '='} ${of('r', key)}`).join(' AND ');
    const tie = { first: 'm', last: 'm DESC' }[options.duplicates] ?? 'n';
    const expected =
      await query(`${tables} SELECT n, m FROM r ${options.unmatched === 'keep' ? 'LEFT' : ''} JOIN t ON ${on}
      QUALIFY rank() OVER (PARTITION BY n ORDER BY ${last ? `t.${last} DESC, ` : ''}${tie}) = 1 ORDER BY n, m`);
    expect([error, parts.join('') || 'n,m\n']).toEqual([undefined, csv('n,m', ...expected.map(String))]);
  };
  await fc.assert(fc.asyncProperty(choices, agrees), { seed: 14, numRuns: 80 });
});
