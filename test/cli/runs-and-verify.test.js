import { rmSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { project } from '../support/command.js';
import { writeFiles } from '../support/scratch.js';

it('lists runs, the latest first, and shows one by the start of its id', async () => {
  const { run, catena, folder } = project();
  expect(await catena('runs', 'job.yaml')).toMatchObject({ status: 0, stderr: expect.stringContaining('No runs') });
  const good = (await run()).manifest;
  writeFiles(folder, { 'in.csv': 'id\n1,2\n' });
  const bad = (await run()).manifest;

  const lines = (await catena('runs', 'job.yaml')).stdout.split('\n').map((line) => line.split(/ +/, 2).join(' '));
  expect(lines).toEqual(['RUN STATUS', `${bad.run} failed`, `${good.run} succeeded`, '']);
  expect(JSON.parse((await catena('runs', 'job.yaml', '--json', '--limit', '1')).stdout)).toEqual([bad]);
  expect((await catena('runs', 'job.yaml', bad.run.slice(0, 8))).stdout).toContain(`reason: ${bad.error}`);
  expect(await catena('runs', 'job.yaml', 'none')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/no run in .* starts with "none"/),
  });
});

it('lists the runs of every day, past a damaged manifest', async () => {
  const { run, catena, folder } = project({ dates: { day: {} }, output: { manifests: 'm/${day}' } });
  for (const day of ['2024-03-08', '2024-03-09']) await run('--param', `day=${day}`);
  writeFiles(folder, { [`m/2024-03-09/orders/${'0'.repeat(24)}.json`]: '{' });
  const { stdout, stderr } = await catena('runs', 'job.yaml', '--json');
  expect(JSON.parse(stdout).map(({ params }) => params.day)).toEqual(['2024-03-09', '2024-03-08']);
  expect(stderr).toMatch(/^warning: .*not JSON/);
});

it('verifies parts, and names each that is missing, cut or changed', async () => {
  const { run, catena } = project({ output: { splitEvery: 1 } }, { 'in.csv': 'id\n1\n2\n3\n4\n' });
  const { manifest } = await run();
  const verify = () => catena('verify', `_manifests/orders/${manifest.run}.json`);
  expect(await verify()).toMatchObject({ status: 0, stdout: expect.stringContaining('Verified 4 parts') });

  rmSync(manifest.parts[0].path);
  writeFileSync(manifest.parts[1].path, 'id\n');
  writeFileSync(manifest.parts[2].path, 'id\n9\n');
  const { status, stderr } = await verify();
  expect(status).toBe(1);
  expect(stderr).toMatch(
    /00000.csv is missing\n.*00001.csv has 3 bytes, not 5\n.*00002.csv has the checksum.*\n3 of 4/,
  );
});

it('verifies neither a failed run nor a file that is no manifest', async () => {
  const { run, catena } = project({}, {});
  const { manifest } = await run();
  for (const [path, status, reason] of [
    [`_manifests/orders/${manifest.run}.json`, 1, 'its status is failed'],
    ['job.yaml', 2, 'it is not JSON'],
    ['none.json', 2, 'there is no file'],
  ]) {
    expect(await catena('verify', path)).toMatchObject({ status, stderr: expect.stringContaining(reason) });
  }
});
