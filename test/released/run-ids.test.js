import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { bytesOf, manifestsIn, nameOf, readFixture } from './fixture-files.js';
import { example, OPTION_JOBS, runOptionJob } from './scenarios.js';
import { catenaOf, openSite, ROOT, TODAY } from './site.js';

const EXAMPLES = readdirSync(join(import.meta.dirname, 'fixtures/examples')).map((name) => name.replace('.yaml', ''));

/** Packed bytes differ with the version of zlib. */
const outputOf = ({ parts }, files) =>
  parts.map((part) => (part.path.endsWith('.gz') ? [part.path, gunzipSync(bytesOf(files[nameOf(part.path)]))] : part));

test.each(EXAMPLES)("%s has the release's run id and parts, and the release's run is not done again", async (name) => {
  const site = await openSite(TODAY);
  onTestFinished(site.stop);
  const { jobFile, params, inputs } = example(name);
  const released = readFixture(`examples/${name}`);
  const [releasedManifest] = manifestsIn(released);

  await site.put(inputs);
  const { manifest } = await site.run(jobFile, params);
  const written = await site.files();
  expect(manifest.run).toBe(releasedManifest.run);
  expect(outputOf(manifest, written)).toMatchObject(outputOf(releasedManifest, released));

  // Only the parts stay, which were just shown to be the release's.
  const parts = manifest.parts.map(({ path }) => nameOf(path));
  await site.remove(Object.keys(written).filter((file) => !(file in inputs) && !parts.includes(file)));
  await site.put(released);
  const before = await site.files();
  expect(await site.run(jobFile, params)).toMatchObject({ doneBefore: true, manifest: releasedManifest });
  expect(await site.files()).toEqual(before);
});

test("the command says that the release's run is already done", async () => {
  const site = await openSite(TODAY);
  onTestFinished(site.stop);
  // Its fixture holds the parts too.
  const released = readFixture('examples/redshift-staging');
  const { jobFile, inputs } = example('redshift-staging');
  await site.put({ ...inputs, ...released });
  const { stdout, stderr } = await catenaOf(TODAY, ['run', jobFile, '--root', ROOT]);
  expect(stdout, stderr).toContain(`already done, at ${manifestsIn(released)[0].finishedAt}`);
});

describe('with every option of the release', () => {
  const released = readFixture('option-runs');
  let site;
  beforeAll(async () => {
    site = await openSite(TODAY);
    await site.put(OPTION_JOBS.files);
  });
  afterAll(() => site.stop());

  test.each(Object.keys(OPTION_JOBS.jobs))("%s has the release's run id and parts", async (name) => {
    expect(await runOptionJob(site, name)).toEqual(released[name]);
  });
});
