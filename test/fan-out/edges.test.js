import { describe, expect, test } from 'vitest';
import { runJob } from '../support/run-job.js';
import { runShards } from '../support/run-shards.js';
import { expectSameOutcome, expectSameResult } from './same-result.js';

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
const numbered = (count) => `id,text\n${lines(count, (id) => `${id},row ${id}`)}`;
const passes = ({ rounds }) => rounds.filter(({ kind }) => kind === 'shard').map(({ tasks }) => tasks);
const kinds = ({ rounds }) => rounds.map(({ kind }) => kind);

describe('starts', () => {
  test('an edge may fall on any byte of quoted line breaks, inch marks, CRLF and wide characters', async () => {
    const files = 'a,b\r\n27" é,"x\r\n1,2\r\n😀"\r\n"""",€\r\n\r\n3,"\r"\r\n';
    const result = await expectSameResult({ files, output: { splitEvery: 2 } }, { shardBytes: 1 });
    expect(result.rows).toMatchObject({ written: 3, skipped: 1 });
  });

  test('quoted line breaks in most rows still take one pass', async () => {
    const files = `id,text,end\n${lines(200, (id) => `${id},"one\ntwo, three\nfour\nfive",x`)}`;
    expect(passes(await expectSameResult({ files }, { shardBytes: 500 }))).toHaveLength(1);
  });

  test('only a shard that guessed wrong is run again, and what it made of the text is forgotten', async () => {
    const files = `${numbered(30)}30,"${lines(24, () => 'looks,like rows')}"\n${lines(10, (id) => `${id},after`)}`;
    const result = await expectSameResult({ files }, { shardBytes: 400 });
    expect([result.error, passes(result)]).toEqual([undefined, [2, 1]]);
  });

  test('a task that runs twice changes nothing, and one that left no result stops the run', async () => {
    const testCase = { files: numbered(50), output: { splitEvery: 7 } };
    await expectSameResult(testCase, { shardBytes: 200, runsOf: () => 2 });
    const runsOf = (kind, task) => (kind === 'shard' && task === 1 ? 0 : 1);
    await expect(runShards(testCase, { shardBytes: 200, runsOf })).rejects.toThrow('shard task 2 of 3 left no result');
  });
});

describe('failures', () => {
  test.each([
    [
      'the first of two bad rows',
      `${numbered(40)}bad\n${lines(40, () => '1,x')}worse,,\n`,
      {},
      'line 42: the row has 1',
    ],
    ['an unclosed quote', `${numbered(40)}1,"open\n${lines(40, () => '1,x')}`, {}, 'line 42: a quote opens'],
    ['bytes that are no UTF-8', Buffer.from(`${numbered(40)}1,\xe9\n`, 'latin1'), {}, 'line 42: the bytes'],
    [
      'a row too large for a part',
      `${numbered(40)}1,${'x'.repeat(90)}\nbad\n`,
      { output: { maxBytes: 80 } },
      'line 42: the row does not fit',
    ],
    [
      'too many parts',
      numbered(40),
      { output: { splitEvery: 2 }, job: { limits: { parts: 19 } } },
      'more than 19 parts',
    ],
    [
      'a wrong count',
      `${numbered(40)}END 41\n`,
      { input: { trailer: { match: '^END (\\d+)', count: 1 } } },
      'line 42: the trailer gives',
    ],
    ['a missing trailer', numbered(40), { input: { trailer: { match: '^END' } } }, 'line 41: the last line'],
    ['a missing column', numbered(40), { output: { fields: ['nope'] } }, 'there is no column "nope"'],
    ['files that differ', { 'a.csv': numbered(40), 'b.csv': 'other\n1\n' }, {}, 'compared with a.csv'],
    ['a file of another kind', { 'a.csv': numbered(40), 'b.csv': '%PDF-1.7' }, {}, 'a PDF document'],
  ])('%s is reported as by one process', async (_, files, more, message) => {
    expect((await expectSameOutcome({ files, ...more }, { shardBytes: 120 })).error).toContain(message);
  });

  test('bad rows after a wrong trailer are not among the rejects', async () => {
    const input = { trailer: { match: '^END (\\d+)', count: 1, counts: 'lines' } };
    const files = { 'a.csv': `${numbered(25)}bad\n\nEND 7\n`, 'b.csv': 'id,text\nworse\nEND 3\n' };
    const { rejects, error } = await expectSameOutcome(
      { files, input, job: { onError: 'reject' } },
      { shardBytes: 200 },
    );
    expect([rejects.map(({ line }) => line), error]).toEqual([[27], expect.stringContaining('in the file it is 29')]);
  });
});

describe('sorted groups', () => {
  const steps = [{ concatRows: { by: ['key'], sorted: true, count: 'rows' } }];
  const keyed = (...runs) => `key,text\n${runs.map(([key, count]) => lines(count, () => `${key},some text`)).join('')}`;

  test('a group may span several shards, even ones whose rows are all filtered out', async () => {
    const files = keyed(['a', 30], ['x', 30], ['a', 3], ['b', 30]);
    const filter = { filter: { field: 'key', notEquals: 'x' } };
    const { parts } = await expectSameResult({ files, steps: [filter, ...steps] }, { shardBytes: 100 });
    expect(parts).toEqual(['key,rows\na,33\nb,30\n']);
  });

  test.each([9, 10, 11])('a key that goes backwards after row %i, at or near an edge, fails the run', async (rows) => {
    const files = keyed(['b', rows], ['a', 20 - rows]);
    expect((await expectSameOutcome({ files, steps }, { shardBytes: 120 })).error).toContain(`line ${rows + 2}`);
  });

  test('a group that no function could read is refused', async () => {
    const { error } = await runShards({ files: keyed(['a', 100]), steps }, { shardBytes: 100, functionBytes: 500 });
    expect(error).toContain('one group of sorted rows spans more than');
  });

  test("an input's own sort keeps each file whole", async () => {
    const files = { 'a.csv': numbered(30), 'b.csv': numbered(30) };
    const input = { steps: [{ sort: { by: [{ name: 'text', descending: true }] } }] };
    expect(passes(await expectSameResult({ files, input }, { shardBytes: 100 }))).toEqual([2]);
  });
});

describe('at scale', () => {
  test('unsplit output is joined from the staged rows, which are not read again', async () => {
    const result = await expectSameResult({ files: numbered(300), output: { trailer: '{rows}' } }, { shardBytes: 500 });
    expect(kinds(result)).toEqual(['inspect', 'shard', 'cut', 'join']);
    expect(result.reads.filter((path) => path.startsWith('work/'))).toEqual([]);
  });

  test("a shard's per-row index is read only where a part ends", async () => {
    const { reads } = await expectSameResult(
      { files: numbered(1000), output: { splitEvery: 400 } },
      { shardBytes: 1000 },
    );
    expect(reads.filter((path) => path.endsWith('details'))).toHaveLength(2);
  });

  test.each([
    ['at once where rows alone decide', { splitEvery: 2 }, [3]],
    ['in turn where bytes or groups do', { splitEvery: 2, maxBytes: 40, keepTogether: ['id'] }, [1, 1, 1]],
  ])('thousands of parts are cut by several tasks, %s', async (_, output, tasks) => {
    const { rounds } = await expectSameResult({ files: numbered(4003), output }, { shardBytes: 20_000 });
    expect(rounds.filter(({ kind }) => kind === 'cut').map((round) => round.tasks)).toEqual(tasks);
  });

  test('many small files are inspected and read in lots', async () => {
    const file = (index) => [
      `${index}.csv`,
      index % 100 === 0 ? '' : `id,${index === 1040 ? 'late' : 'text'}\n${index},x\n`,
    ];
    const files = Object.fromEntries(Array.from({ length: 1100 }, (_, index) => file(index)));
    const result = await expectSameResult({ files, job: { cat: { mode: 'union' } } }, { shardBytes: 64 << 20 });
    expect(result.rounds.slice(0, 2)).toEqual([
      { kind: 'inspect', tasks: 3 },
      { kind: 'shard', tasks: 5 },
    ]);
  });
});

describe('formats', () => {
  const steps = [
    { addFields: [{ name: 'line', from: 'sourceLine' }] },
    { concatRows: { by: ['key'], sorted: true, fields: ['line'] } },
  ];
  const key = (index) => String(100 + Math.floor(index / 7));

  test('fixed-width and JSON Lines files are divided', async () => {
    const fixed = {
      files: lines(60, (index) => `${key(index)}é`),
      input: {
        format: 'fixed',
        fields: [
          { name: 'key', width: 3 },
          { name: 'text', width: 1 },
        ],
      },
    };
    const jsonl = { files: { 'in.jsonl': lines(60, (index) => JSON.stringify({ key: key(index) })) } };
    for (const testCase of [fixed, jsonl]) {
      expect(passes(await expectSameResult({ ...testCase, steps }, { shardBytes: 130 }))[0]).toBeGreaterThan(2);
    }
  });

  test("a JSON Lines file's columns are searched for in spans", async () => {
    const files = {
      'in.jsonl': lines(60, (id) => JSON.stringify({ id, ...(id % 25 === 24 && { [`late ${id}`]: true }) })),
    };
    const { rounds, columns } = await expectSameResult({ files }, { shardBytes: 200 });
    expect([rounds[0], columns.length]).toEqual([{ kind: 'names', tasks: 4 }, 3]);
  });

  test('the spans of a JSON Lines file agree on which spellings are one column, and keep the kinds of values', async () => {
    const late = { 20: { E: 1 }, 40: { e: 1, E: [2] }, 55: { ID: true } };
    const files = { 'in.jsonl': lines(60, (id) => JSON.stringify(late[id] ?? { id, e: '' })) };
    const { rounds, columns } = await expectSameResult({ files, output: { format: 'jsonl' } }, { shardBytes: 200 });
    expect([rounds[0].kind, columns.map(({ name }) => name)]).toEqual(['names', ['id', 'e', 'E']]);
  });

  test('Parquet is divided by row groups', async () => {
    const { parquetWriteBuffer } = await import('hyparquet-writer');
    const columnData = [{ name: 'key', data: Array.from({ length: 60 }, (_, index) => key(index)), type: 'STRING' }];
    const files = { 'in.parquet': new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 10 })) };
    expect(passes(await expectSameResult({ files, steps }, { shardBytes: 600 }))[0]).toBe(6);
  });

  test('Parquet parts hold the same rows', async () => {
    const testCase = { files: numbered(100), output: { format: 'parquet', splitEvery: 40 } };
    const rowsOf = ({ stored }) =>
      Promise.all(stored.map(async (part) => (await runJob({ files: { 'part.parquet': part } })).parts));
    const sharded = await rowsOf(await runShards(testCase, { shardBytes: 300 }));
    expect(sharded).toHaveLength(3);
    expect(sharded).toEqual(await rowsOf(await runJob(testCase)));
    const { error } = await runShards(testCase, { shardBytes: 300, functionBytes: 300 });
    expect(error).toContain('a Parquet part is written by one function');
  });

  test('transcoded files are read whole, and a group may still end inside one', async () => {
    const text = (from) => Buffer.from(`key\n${lines(20, (index) => key(from + index))}`, 'utf16le');
    const testCase = { files: { 'a.csv': text(0), 'b.csv': text(20) }, input: { encoding: 'utf-16le' }, steps };
    expect(passes(await expectSameResult(testCase, { shardBytes: 50 }))[0]).toBe(2);
  });
});
