// A file whose path holds a date runs once, under that date, or is reported. The ticks' own day is 9 March 2025.
import { describe, expect, it } from 'vitest';
import { deploy, rows, tick } from '../support/deployed.js';
import { memoryS3 } from '../support/memory-s3.js';

const schedule = 'rate(1 hour)';

async function open(triggers, changes) {
  const job = await deploy(memoryS3(), {
    dates: { day: {} },
    inputs: { main: { path: 'in/${day}/*.csv', exclude: 'in/${day}/draft*' } },
    steps: [{ addFields: [{ name: 'day', value: '${day}' }] }],
    triggers,
    ...changes,
  });
  return {
    ...job,
    upload: async (key, id) => ({ ...(await job.bucket.put(key, rows(id))), time: tick(0).time }),
    failures: () => job.events.flatMap(({ failure }) => failure?.summary ?? []),
  };
}

describe('an upload', () => {
  it.each(['2025-03-08', '2025-03-10', '2019-12-31'])('to the folder %s runs once, under that date', async (day) => {
    const job = await open({ upload: 'main' });
    const trigger = await job.upload(`in/${day}/a.csv`, 1);
    expect([(await job.deliver(trigger)).kind, (await job.deliver(trigger)).kind]).toEqual([
      'succeeded',
      'alreadyDone',
    ]);
    expect(await job.ids()).toEqual([`1,${day}`]);
  });

  it.each([
    ['in/${y}/${m}/*', { y: { format: 'yyyy' }, m: { format: 'MMM' } }, 'in/2024/Dec/a.csv', '2024-12-31'],
    ['in/sales-${hour}.csv', { hour: { format: "yyMMdd'T'HH" } }, 'in/sales-250307T23.csv', '2025-03-07'],
    ['in/${before}/*', { before: { offset: '-1d', format: 'yyyy/MM/dd' } }, 'in/2025/03/01/a.csv', '2025-03-02'],
  ])('that matches %s moves every date with it', async (path, dates, key, day) => {
    const job = await open({ upload: 'main' }, { dates: { day: {}, ...dates }, inputs: { main: { path } } });
    await job.deliver(await job.upload(key, 1));
    expect(await job.ids()).toEqual([`1,${day}`]);
  });

  it('fails under a date that does not exist, and is passed over where it is excluded or has no date', async () => {
    const job = await open({ upload: 'main' });
    const kinds = [];
    for (const key of ['in/2025-02-30/a.csv', 'in/2025-03-08/draft.csv', 'in/archive/a.csv'])
      kinds.push((await job.deliver(await job.upload(key, 1))).kind);
    expect(kinds).toEqual(['failed', 'skipped', 'skipped']);
  });
});

describe('an incremental tick', () => {
  const incremental = { schedule, incremental: true };

  it('runs each earlier date apart, oldest first, and leaves a later one until it has come', async () => {
    const job = await open(incremental);
    for (const day of ['10', '09', '08', '01', '08/draft'])
      await job.upload(`in/2025-03-${day.replace(/^..$/, '$&/a')}.csv`, 1);
    for (const hour of [1, 1, 2]) await job.deliver(tick(hour));
    expect(await job.ids()).toEqual(['1,2025-03-01', '1,2025-03-08', '1,2025-03-09']);
    const manifests = await job.manifests();
    const days = job.events.map(({ run }) => manifests.find((manifest) => manifest.run === run).params.day);
    expect(days).toEqual(['2025-03-01', '2025-03-08', '2025-03-09']);
    await job.upload('in/2025-03-09/b.csv', 2);
    await job.deliver(tick(24));
    expect((await job.ids()).slice(3)).toEqual(['1,2025-03-10', '2,2025-03-09']);
  });

  it('is not held up by a bad file of an earlier date', async () => {
    const job = await open(incremental);
    await job.upload('in/2025-03-08/a.csv', 'bad,row');
    await job.upload('in/2025-03-09/a.csv', 1);
    await job.deliver(tick(1));
    expect([await job.ids(), job.failures()]).toEqual([['1,2025-03-09'], [expect.stringContaining('03-08/a.csv')]]);
  });

  it('passes over the files of an earlier date that a run without the ledger read', async () => {
    const job = await open(incremental);
    await job.upload('in/2025-03-09/a.csv', 1);
    await job.deliver(tick(1), { redeployed: { triggers: { schedule } } });
    expect(await job.deliver(tick(24))).toEqual({ kind: 'nothingNew' });
  });
});

describe('a plain tick', () => {
  it.each(['_manifests', '_manifests/${day}'])(
    "reports, once, a file that came after its date's last tick, with manifests in %s",
    async (manifests) => {
      const job = await open({ schedule }, { output: { manifests } });
      await job.upload('in/2025-03-09/a.csv', 1);
      await job.deliver(tick(23));
      for (const key of ['09/late', '09/draft', '10/a', '11/early']) await job.upload(`in/2025-03-${key}.csv`, 2);
      for (const hour of [24, 24, 25]) await job.deliver(tick(hour));
      expect(await job.ids()).toEqual(['1,2025-03-09', '2,2025-03-10', '2,2025-03-10']);
      expect(job.events.filter(({ failure }) => failure)).toMatchObject([
        { inputs: 1, failure: { code: 'unread-input', summary: expect.stringContaining('09/late.csv came after') } },
      ]);
    },
  );

  it('sends that report again if its event was refused', async () => {
    const job = await open({ schedule });
    for (const day of ['08', '09']) await job.upload(`in/2025-03-${day}/a.csv`, 1);
    await expect(job.deliver(tick(1), { emit: () => Promise.reject(new Error('no route')) })).rejects.toThrow(
      'no route',
    );
    for (const hour of [2, 1]) await job.deliver(tick(hour));
    expect(job.failures()).toEqual([expect.stringContaining('03-08/a.csv')]);
  });
});
