// Each scenario is harmed at every call on storage in turn, in every way, and must still come to its one result.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { StorageError } from '../../lib/storage/storage';
import { deploy, outliveLeases, resetClock, rows, tick } from '../support/deployed.js';
import { breaking, intercept, pausing } from '../support/faults.js';
import { memoryS3 } from '../support/memory-s3.js';
import { startS3 } from '../support/s3.js';

let server;
beforeAll(async () => {
  server = await startS3();
});
afterAll(() => server.stop());
afterEach(resetClock);

const statuses = async (job) => (await job.manifests()).map(({ status }) => status).sort();
const later = (trigger, seconds) => ({ ...trigger, time: new Date(Number(trigger.time) + 1000 * seconds) });

/** Each gives the trigger that is harmed, a rival for it, and a check of the end. */
const SCENARIOS = {
  async 'an upload'(s3) {
    const job = await deploy(s3, { onError: 'reject', output: { redshiftManifest: '{run}/copy' } });
    const trigger = await job.bucket.put('in/a.csv', rows(1, 2, 'bad,row', 3));
    async function check() {
      const [manifest, ...others] = await job.manifests();
      expect([manifest.status, others]).toEqual(['succeeded', []]);
      expect(await job.visible()).toEqual({
        [`out/${manifest.run}/part-00000.csv`]: rows(1, 2),
        [`out/${manifest.run}/part-00001.csv`]: rows(3),
        [`out/${manifest.run}/copy`]: expect.stringContaining('part-00001.csv'),
      });
      expect(await job.bucket.text(`_manifests/orders/${manifest.run}.rejects.jsonl`)).toContain('bad,row');
    }
    return { job, trigger, rival: trigger, check };
  },

  async 'an upload of bad data'(s3) {
    const job = await deploy(s3);
    const trigger = await job.bucket.put('in/a.csv', rows(1, 2, 3, 'bad,row'));
    async function check() {
      expect(await job.manifests()).toMatchObject([{ status: 'failed', failure: { kind: 'data' }, parts: [] }]);
      expect(await job.visible()).toEqual({});
      expect(job.events.at(-1)).toMatchObject({ status: 'failed', failure: { kind: 'data' } });
    }
    return { job, trigger, rival: trigger, check };
  },

  async 'a fixed name that is replaced'(s3) {
    const job = await deploy(s3, { output: { name: 'orders-{part}.csv', onExisting: 'replace' } });
    await job.deliver(later(await job.bucket.put('in/old.csv', rows(1, 2, 3, 4, 5)), -20));
    const trigger = later(await job.bucket.put('in/a.csv', rows(6, 7, 8)), -10);
    const rival = await job.bucket.put('in/newest.csv', rows(9, 0));
    async function check() {
      expect(await job.visible()).toEqual({ 'out/orders-00000.csv': rows(9, 0) });
      expect((await statuses(job)).join()).toMatch(/^(skipped|succeeded),succeeded,succeeded$/);
    }
    return { job, trigger, rival, check, fixed: true };
  },

  async 'a fixed name that two uploads want'(s3) {
    const job = await deploy(s3, { output: { name: 'orders-{part}.csv' } });
    const trigger = await job.bucket.put('in/a.csv', rows(1, 2, 3));
    const rival = await job.bucket.put('in/b.csv', rows(4, 5));
    async function check() {
      expect(await statuses(job)).toEqual(['failed', 'succeeded']);
      const winner = (await job.manifests()).find(({ status }) => status === 'succeeded');
      expect((await job.ids()).join()).toBe(winner.trigger.path.endsWith('a.csv') ? '1,2,3' : '4,5');
    }
    return { job, trigger, rival, check, fixed: true };
  },

  async 'an upload that a tick also sees'(s3) {
    const job = await deploy(s3, { triggers: { upload: 'main', schedule: 'rate(1 hour)', incremental: true } });
    const trigger = await job.bucket.put('in/a.csv', rows(1));
    return {
      job,
      trigger,
      rival: tick(1),
      needsLease: true,
      check: async () => expect(await job.ids()).toEqual(['1']),
    };
  },

  async 'an upload that is copied onto itself'(s3) {
    const job = await deploy(s3);
    const trigger = later(await job.bucket.put('in/a.csv', rows(1)), -10);
    const rival = await job.bucket.copy(trigger, { Metadata: { scanned: 'yes' } });
    return { job, trigger, rival, check: async () => expect(await job.ids()).toEqual(['1']) };
  },

  async "a tick that finds yesterday's file"(s3) {
    const triggers = { schedule: 'rate(1 hour)', incremental: true };
    const job = await deploy(s3, { dates: { day: {} }, inputs: { main: { path: 'in/${day}/*' } }, triggers });
    await job.bucket.put('in/2025-03-08/a.csv', rows(1));
    return { job, trigger: tick(1), rival: tick(1), check: async () => expect(await job.ids()).toEqual(['1']) };
  },

  async 'an incremental tick'(s3) {
    const job = await deploy(s3, { triggers: { schedule: 'rate(1 hour)', incremental: true } });
    await job.bucket.put('in/a.csv', rows(1));
    await job.deliver(tick(0));
    await job.bucket.put('in/b.csv', rows(2, 3, 4));
    async function check() {
      await job.bucket.put('in/c.csv', rows(5));
      await job.deliver(tick(3));
      expect((await job.ids()).join()).toBe('1,2,3,4,5');
    }
    return { job, trigger: tick(1), rival: tick(2), check };
  },
};

/** What SQS does: delivers until a delivery is accepted. */
async function deliverUntilDone(job, trigger) {
  for (let delivery = 0; delivery < 2; delivery++) {
    if ((await job.deliver(trigger)).kind !== 'busy') return;
    outliveLeases();
  }
  throw new Error('the run stayed locked');
}

function allowFault(error) {
  if (!(error instanceof StorageError)) throw error;
}

/** An accepted delivery does not come again. */
const isAccepted = (outcome) => outcome !== undefined && outcome.kind !== 'busy';

async function expectOnlyDecidedParts(job) {
  const decided = (await job.manifests()).filter(({ status }) => status === 'publishing' || status === 'succeeded');
  const allowed = decided.flatMap(({ parts, redshiftManifest }) => [
    ...parts.map(({ path }) => path),
    redshiftManifest,
  ]);
  for (const key of await job.bucket.keys('out/')) expect(allowed).toContain(`${job.bucket.url}/${key}`);
}

async function expectOneResult({ job, check }) {
  await check();
  expect(await job.staged()).toEqual([]);
  for (const { run, status, lease } of await job.manifests()) {
    expect(['succeeded', 'failed', 'skipped']).toContain(status);
    expect(lease).toBeUndefined();
    if (status !== 'skipped') expect(job.events).toContainEqual(expect.objectContaining({ run, status }));
  }
}

/** Runs `harm` with call 0, 1, 2 and so on, until it reports that the run made no such call. */
async function atEveryCall(open, harm) {
  const s3 = memoryS3();
  for (let at = 0; ; at++) {
    const scenario = await open(s3);
    const reached = await harm(scenario, at);
    await expectOneResult(scenario).catch((error) => {
      error.message = `at call ${at} (${reached}): ${error.message}`;
      throw error;
    });
    if (!reached) return expect(at).toBeGreaterThan(4);
  }
}

const BREAKS = {
  fails: {},
  'loses its answer': { lands: true },
  'is the last before a kill': { lands: true, kills: true },
};

describe.each(Object.entries(SCENARIOS))('%s has one result', (_, open) => {
  it.each(Object.entries(BREAKS))('when any call %s', (_, how) =>
    atEveryCall(open, async ({ job, trigger, rival }, at) => {
      const { changes, reached } = breaking(job.deployment, at, how);
      const outcome = await job.deliver(trigger, changes).catch(allowFault);
      await expectOnlyDecidedParts(job);
      if (how.kills) outliveLeases();
      const pending = isAccepted(outcome) && !how.kills ? [rival] : [rival, trigger];
      for (const next of at % 2 ? pending : pending.reverse()) await deliverUntilDone(job, next);
      return reached();
    }),
  );

  it('when the reaper follows a kill at any call, and the message is then redriven', () =>
    atEveryCall(open, async ({ job, trigger, rival }, at) => {
      const { changes, reached } = breaking(job.deployment, at, { kills: true });
      await job.deliver(trigger, changes).catch(allowFault);
      outliveLeases();
      await job.reap(trigger);
      expect((await statuses(job)).join()).not.toMatch(/running|publishing/);
      await expectOnlyDecidedParts(job);
      for (const next of [trigger, rival]) await deliverUntilDone(job, next);
      return reached();
    }));

  it('when a rival arrives before any call', () =>
    atEveryCall(open, async ({ job, trigger, rival, fixed, needsLease }, at) => {
      let racing;
      const { changes, reached } = pausing(job.deployment, at, () => {
        // A function cannot outlive its lease, but a run with names of its own is safe even from one that does.
        if (!fixed && !needsLease && at % 2) outliveLeases();
        racing = job.deliver(rival);
        return fixed ? Promise.race([racing, sleep(250)]) : racing;
      });
      if (!isAccepted(await job.deliver(trigger, changes))) await deliverUntilDone(job, trigger);
      if (!isAccepted(await racing)) await deliverUntilDone(job, rival);
      return reached();
    }));

  it('when four deliveries race through random faults', () =>
    fc.assert(
      fc.asyncProperty(fc.infiniteStream(fc.noBias(fc.nat(39))), async (dice) => {
        const scenario = await open(server);
        const { job, trigger, rival } = scenario;
        const changes = intercept(job.deployment, async (label, call) => {
          const roll = dice.next().value;
          await sleep(roll % 8);
          const result = roll === 0 ? undefined : await call();
          if (roll <= 1) throw new StorageError('do', label, 'a fault was injected');
          return result;
        });
        const race = [trigger, rival, trigger, rival].map((each) => job.deliver(each, changes).catch(allowFault));
        await Promise.all(race);
        await expectOnlyDecidedParts(job);
        outliveLeases();
        for (const next of [trigger, rival]) await deliverUntilDone(job, next);
        await expectOneResult(scenario);
      }),
      { seed: 4, numRuns: 6, endOnFailure: true },
    ));
});
