// Runs every folder under cases/ through the built package. A case holds job.yaml, its input, and in expected/ each
// part's content and perhaps outcome.yaml: args, exit, words of the error, and subsets of the manifest and the rejects.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { crc32, gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { catenaIn } from './support/command.js';

const CASES = resolve('test/cases');
const HOSTS = [
  { TZ: 'Asia/Tokyo', LC_ALL: 'de_DE' },
  { TZ: 'UTC', LC_ALL: 'C' },
];

const filesIn = (folder) =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    : [];

function contentOf({ path, bytes, crc32: checksum }) {
  const stored = readFileSync(path);
  expect({ bytes, checksum }).toEqual({ bytes: stored.length, checksum: crc32(stored).toString(16).padStart(8, '0') });
  return (path.endsWith('.gz') ? gunzipSync(stored) : stored).toString('latin1');
}

function outcomeOf(folder) {
  const file = join(folder, 'expected/outcome.yaml');
  return existsSync(file) ? parse(readFileSync(file, 'utf8')) : {};
}

const needsCommand = ({ args, exit }) => args !== undefined || exit !== undefined;

const RUN_ALL = `
  import { runJob } from './dist/index.js';
  const results = {};
  for (const folder of process.argv.slice(1)) {
    results[folder] = await runJob(folder + '/job.yaml').then(
      ({ manifest }) => ({ status: 0, stdout: JSON.stringify(manifest) }),
      (error) => ({ status: 1, stderr: error.message }),
    );
  }
  console.log(JSON.stringify(results));`;

/** Starting Node costs far more than a case, so those with no arguments and no exit code share one process. */
function runAll(folders, host) {
  const args = ['--input-type=module', '--eval', RUN_ALL, ...folders];
  return JSON.parse(execFileSync(process.execPath, args, { env: { ...process.env, ...host } }));
}

function expectOutcome(cwd, { status, stdout, stderr }) {
  const expected = (name) => join(cwd, 'expected', name);
  const outcome = outcomeOf(cwd);
  expect(status, stderr).toBe(outcome.exit ?? 0);
  const partNames = readdirSync(expected('.')).filter((name) => name.startsWith('part-'));
  expect(filesIn(join(cwd, 'out'))).toHaveLength(partNames.length);
  if (outcome.error) {
    for (const word of outcome.error) expect(stderr.replaceAll(cwd, '')).toContain(word);
    if (status === 1) expect(JSON.parse(stdout)).toMatchObject({ status: 'failed', parts: [] });
    return;
  }
  const manifest = JSON.parse(stdout);
  expect(manifest).toMatchObject({ status: 'succeeded', ...outcome.manifest });
  expect(manifest.parts.map(contentOf)).toEqual(partNames.map((name) => readFileSync(expected(name), 'latin1')));
  const rejects = manifest.rejects ? readFileSync(manifest.rejects, 'utf8').trimEnd().split('\n') : [];
  expect(rejects.map((line) => JSON.parse(line))).toMatchObject(outcome.rejects ?? []);
}

// Only typed values could depend on the host's zone and locale.
const RUNS = readdirSync(CASES).flatMap((group) =>
  (group === 'steps' ? HOSTS : HOSTS.slice(0, 1)).map((host) => ({ group, host })),
);

describe.each(RUNS)('$group in $host.TZ', ({ group, host }) => {
  const names = readdirSync(join(CASES, group));
  let root;
  let results;
  beforeAll(() => {
    root = mkdtempSync(join(tmpdir(), 'catena-cases-'));
    cpSync(join(CASES, group), root, { recursive: true });
    const folders = names.map((name) => join(root, name));
    results = runAll(
      folders.filter((folder) => !needsCommand(outcomeOf(folder))),
      host,
    );
  });
  afterAll(() => rmSync(root, { recursive: true }));

  test.each(names)('%s', (name) => {
    const cwd = join(root, name);
    expectOutcome(
      cwd,
      results[cwd] ?? catenaIn(cwd, 'run', 'job.yaml', '--json', ...(outcomeOf(cwd).args ?? []), host),
    );
  });
});
