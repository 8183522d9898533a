// A fixture is a map of files. Each holds `json`, `text` or `base64`, and on S3 perhaps `metadata`.
import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parse } from 'yaml';

/** Stands for a local job's folder. */
export const FOLDER = '<folder>';

export const fixturePath = (name) => join(import.meta.dirname, 'fixtures', `${name}.yaml`);

export const readFixture = (name, folder = FOLDER) =>
  parse(readFileSync(fixturePath(name), 'utf8').replaceAll(FOLDER, folder));

export function entryOf(name, bytes, metadata = {}) {
  const rest = Object.keys(metadata).length > 0 && { metadata };
  if (name.endsWith('.json')) return { json: JSON.parse(bytes), ...rest };
  return isUtf8(bytes) ? { text: String(bytes), ...rest } : { base64: bytes.toString('base64'), ...rest };
}

export const bytesOf = ({ json, text, base64 }) =>
  base64 ? Buffer.from(base64, 'base64') : Buffer.from(text ?? `${JSON.stringify(json, null, 2)}\n`);

export const filesBelow = (folder, prefix = '') =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .sort()
      .map((path) => [prefix + relative(folder, path), entryOf(path, readFileSync(path))]),
  );

export const only = (files, isWanted) => Object.fromEntries(Object.entries(files).filter(([name]) => isWanted(name)));

export const manifestsIn = (files) => Object.values(files).flatMap(({ json }) => (json?.run ? [json] : []));

export const nameOf = (url) => url.replace('s3://', '');
