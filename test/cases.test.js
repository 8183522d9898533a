// Runs every folder under cases/ through the built command. A case holds job.yaml, its input, and in expected/ each
// part's content and perhaps outcome.yaml: args, exit, words of the error, and subsets of the manifest and the rejects.
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { crc32, gunzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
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

function runCase(folder, host) {
  const cwd = mkdtempSync(join(tmpdir(), 'catena-case-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  cpSync(folder, cwd, { recursive: true });
  const expected = (name) => join(folder, 'expected', name);
  const outcome = existsSync(expected('outcome.yaml')) ? parse(readFileSync(expected('outcome.yaml'), 'utf8')) : {};
  const { status, stdout, stderr } = catenaIn(cwd, 'run', 'job.yaml', '--json', ...(outcome.args ?? []), host);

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

describe.each(readdirSync(CASES))('%s', (group) => {
  test.each(readdirSync(join(CASES, group)))('%s', (name) => {
    // Only typed values could depend on the host's zone and locale.
    for (const host of group === 'steps' ? HOSTS : HOSTS.slice(0, 1)) runCase(join(CASES, group, name), host);
  });
});
