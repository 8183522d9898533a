import { symlinkSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { describe, expect, it } from 'vitest';
import { listInputs } from '../../lib/engine/read/list-inputs';
import { parseJobFile } from '../../lib/job/job-file';
import { parseGlob } from '../../lib/job/paths/glob';
import { resolveJob } from '../../lib/job/resolved-job';
import { openStorage } from '../../lib/storage/open-storage';
import { scratch } from '../support/scratch.js';

const RUN = '0123456789abcdef01234567';

async function listing(names, input, { output, ...job } = {}, folder = '') {
  const root = scratch(Object.fromEntries(names.map((name) => [`${folder}/${name}`, 'id\n']))) + folder;
  const file = parseJobFile(
    JSON.stringify({ name: 'j', inputs: { main: input }, output: { path: 'out', ...output }, ...job }),
  );
  const { inputs, warnings } = await listInputs(openStorage(), resolveJob(file, root, { now: new Date('2024-03-09') }));
  return { paths: inputs.map(({ path }) => path.slice(root.length + 1)), warnings: warnings.map(({ text }) => text) };
}
const listed = async (names, path, ...rest) => (await listing(names, { path }, ...rest)).paths;

describe('a glob', () => {
  it('matches as picomatch does, where only stars are special', () => {
    const joined = (...segments) =>
      fc.array(fc.constantFrom(...segments), { minLength: 1, maxLength: 4 }).map((parts) => parts.join('/'));
    const patterns = joined('a', 'b', '*', 'a*', '*b', 'a*b*', '**').filter((pattern) => !pattern.endsWith('**'));
    fc.assert(
      fc.property(patterns, joined('a', 'b', 'ab', 'abb'), (pattern, path) => {
        expect(parseGlob('s3://bucket', pattern).matches(`s3://bucket/${path}`)).toBe(picomatch.isMatch(path, pattern));
      }),
      { seed: 2, numRuns: 2000 },
    );
  });

  it('answers for a key that would make a regular expression backtrack', () => {
    expect(parseGlob('/', `${'*a'.repeat(30)}*b*`).matches(`/${'a'.repeat(1000)}`)).toBe(false);
  });

  it('takes brackets, braces, parentheses and a star in the root as text', async () => {
    const names = ['[ab]{c,d}(1)?x.csv', 'ac1x.csv'];
    expect(await listed(names, '[ab]{c,d}(1)?*.csv', {}, '/r*[x]')).toEqual([names[0]]);
  });

  it('gives its files in byte order of their paths', async () => {
    const names = ['10.csv', '9.csv', 'B.csv', 'a.csv', 'a/z.csv', 'a0.csv', '～.csv', '😀.csv'];
    expect(await listed(names, '**/*.csv')).toEqual(names);
  });

  it('passes over hidden files, unless it spells the dot', async () => {
    const names = ['in/.DS_Store', 'in/.git/x', 'in/a'];
    expect([await listed(names, 'in/**'), await listed(names, 'in/.D*')]).toEqual([['in/a'], ['in/.DS_Store']]);
  });
});

describe('a wildcard', () => {
  it.each([
    ['*.csv', 'TUE.CSV', true],
    ['*.csv.gz', 'a.Csv.GZ', true],
    ['*.csv*', 'a.CSV.gz', true],
    ['*/orders.csv', 'a/orders.CSV', true],
    ['*/orders.csv', 'a/ORDERS.csv', false],
    ['*-eu.csv', 'a-EU.csv', false],
    ['*.d/a', 'x.D/a', false],
    ['a.v1*', 'a.V1', false],
    ['a.csv', 'a.CSV', false],
  ])('matches only an ending in any case: %s and %s give %s', (pattern, name, matches) => {
    expect(parseGlob('/', pattern).matches(`/${name}`)).toBe(matches);
  });

  const litter = ['_SUCCESS', '_committed_7', '_started_7', '_temporary/0/a', 'x/_temporary/b', 'x_$folder$'];

  it('passes over what Spark leaves, with one warning, and reads other names with an underscore', async () => {
    expect(await listing([...litter, '_first', 'y/_temporary'], { path: ['**', '*/*/*'] })).toEqual({
      paths: ['_first', 'y/_temporary'],
      warnings: [expect.stringMatching(/no file matches/), expect.stringMatching(/files in _temporary/)],
    });
  });

  it.each([
    ['**/_temporary/**', ['_temporary/0/a', 'x/_temporary/b']],
    ['_started_*', ['_started_7']],
    ['*_$folder$', ['x_$folder$']],
    ['*/.d/*', ['y/.d/a']],
    ['.*/*', ['.e/a']],
  ])('reads what %s spells out, and no more', async (path, paths) => {
    const names = [...litter, 'y/.d/a', 'y/.d/.b', '.y/.d/a', '.e/a', '.e/.b'];
    expect(await listed(names, path)).toEqual(paths);
  });

  it('is named as the cause when it passed over every match', async () => {
    await expect(listed(['.a.csv'], '*.csv')).rejects.toThrow(/passes over others, such as .*\.a\.csv/);
  });

  function listIn(root, main) {
    const file = parseJobFile(JSON.stringify({ name: 'j', inputs: { main }, output: { path: 'out' } }));
    return listInputs(openStorage(), resolveJob(file, root, { now: new Date() }));
  }

  it('refuses a match that is a link to nothing, unless it is excluded', async () => {
    const root = scratch({ 'a.csv': 'id\n' });
    symlinkSync(`${root}/unmounted/b.csv`, `${root}/b.csv`);
    await expect(listIn(root, { path: '*.csv' })).rejects.toThrow(/b\.csv is a link to a file that is not there/);
    expect((await listIn(root, { path: '*.csv', exclude: 'b*' })).inputs).toHaveLength(1);
  });

  it.runIf(process.platform === 'linux')('refuses a match whose name is not UTF-8, unless it is excluded', async () => {
    const root = scratch({ 'a.csv': 'id\n' });
    writeFileSync(Buffer.from(`${root}/née.csv`, 'latin1'), 'id\n');
    const list = (main) => listIn(root, main);
    await expect(list({ path: '*.csv' })).rejects.toThrow(/n\ufffde.csv is not valid UTF-8/);
    expect((await list({ path: '*.csv', exclude: 'n*' })).inputs).toHaveLength(1);
    expect((await list({ path: 'a*' })).inputs).toHaveLength(1);
  });
});

describe('exclude', () => {
  it('leaves out its files, in the case that it spells', async () => {
    const names = ['a.csv', 'b.CSV', 'c.csv', 'old/d.csv', '_temporary/e.csv'];
    const input = { path: ['**/*.csv'], exclude: ['*.CSV', 'c.csv', 'old/**', '_temporary/**'] };
    expect(await listing(names, input)).toEqual({ paths: ['a.csv'], warnings: [] });
  });

  it('is named as the cause when it leaves too few', async () => {
    await expect(listing(['a'], { path: 'a', exclude: '*' })).rejects.toThrow('exclude leaves out others');
  });
});

describe("a job's own files", () => {
  const state = [`_manifests/j/${RUN}.json`, `_manifests/j/${RUN}.rejects.jsonl`, '_manifests/_names/a.json'];

  it('are left out, folders and all', async () => {
    expect(await listed(['a', 'outer/b', 'out/old.csv', '_work/x', ...state], '**')).toEqual(['a', 'outer/b']);
  });

  it('are told by their names when the output is the root', async () => {
    const names = ['a', 'sub/b', `${RUN}/part-00000.csv`, `_work/${RUN}.1/0`, `j/${RUN}.json`, 'j/c'];
    expect(await listed(names, '**', { output: { path: '.', manifests: '.' } })).toEqual(['a', 'j/c', 'sub/b']);
  });

  it('are told by their names when the output holds the inputs', async () => {
    const output = { path: 'data', name: '{source}-clean.csv', redshiftManifest: '{job}.list' };
    expect(await listed(['data/a.csv', 'data/a-clean.csv', 'data/j.list'], 'data/*', { output })).toEqual([
      'data/a.csv',
    ]);
  });

  it('are left out for other days too', async () => {
    const job = { dates: { day: { format: 'yyyy/MM/dd' } }, output: { path: '${day}', name: '{source}.csv' } };
    expect(await listed(['in/a.csv', '2024/03/08/a.csv'], '**/*.csv', job)).toEqual(['in/a.csv']);
  });

  it('are named as the cause when nothing else matches', async () => {
    const job = { output: { path: '.', name: '{source}.csv' } };
    await expect(listed(['a.csv'], '*.csv', job)).rejects.toThrow("count as the job's own output");
  });
});

describe('an input', () => {
  it('takes a list in the order written, and each file once', async () => {
    expect(await listed(['a', 'b', 'c'], ['c', '*'])).toEqual(['c', 'a', 'b']);
  });

  it.each([
    [{ path: 'in/order.csv' }, /there is no file .*in\/order.csv; did you mean "orders.csv"/],
    [{ path: ['in/orders.csv', 'other'] }, /there is no file .*other/],
    [{ path: 'in' }, /in is a folder/],
    [{ path: '*.tsv' }, /no file matches .*\*.tsv/],
    [{ path: 'in/*', minFiles: 2 }, /only 1 file matches .*minFiles is 2/],
  ])('%j fails with its cause', (input, message) => expect(listing(['in/orders.csv'], input)).rejects.toThrow(message));

  it('may be absent with minFiles: 0, which gives a warning', async () => {
    expect(await listing([], { path: 'a', minFiles: 0 })).toEqual({
      paths: [],
      warnings: [expect.stringMatching(/no file/)],
    });
  });

  it('is refused past limits.inputs', async () => {
    expect(await listed(['a', 'b'], '*', { limits: { inputs: 2 } })).toHaveLength(2);
    await expect(listed(['a', 'b', 'c'], '*', { limits: { inputs: 2 } })).rejects.toThrow('raise limits.inputs');
  });
});
