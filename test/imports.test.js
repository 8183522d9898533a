// Holds the source to the import table in docs/architecture.md, which is read from that page.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const direct = new Map(
  Array.from(
    readFileSync('docs/architecture.md', 'utf8').matchAll(/^\| `([\w/]+)` \|.*\|(.*)\|$/gm),
    ([, folder, imports]) => [folder, Array.from(imports.matchAll(/`([\w/]+)`/g), ([, name]) => name)],
  ),
);
const allowedFor = (folder) => [folder, ...direct.get(folder).flatMap(allowedFor)];
const folderOf = (file) => [...direct.keys()].find((folder) => file.startsWith(`${folder}/`));

const sources = ['lib', 'functions', 'infra'].flatMap((top) =>
  readdirSync(top, { recursive: true })
    .map((name) => join(top, name))
    .filter((file) => /\.tsx?$/.test(file) && !file.startsWith('lib/kernels/build/')),
);
const specifiersOf = (file, pattern = /(?:from |import\(?\s*)'([^']+)'/g) =>
  Array.from(readFileSync(file, 'utf8').matchAll(pattern), ([, specifier]) => specifier);
const resolved = (file, specifiers) =>
  specifiers
    .filter((specifier) => specifier.startsWith('.'))
    .flatMap((specifier) => ['.ts', '.tsx', '/index.ts'].map((ending) => join(dirname(file), specifier) + ending))
    .filter((path) => existsSync(path));

test('every source file is in a folder of the table, but for the entry point of the library', () => {
  expect(sources.filter((file) => !folderOf(file))).toEqual(['lib/library/index.ts']);
});

test('a folder imports only what the table allows', () => {
  const imports = sources.flatMap((file) => resolved(file, specifiersOf(file)).map((target) => [file, target]));
  expect(imports.length).toBeGreaterThan(sources.length);
  expect(
    imports.filter(([file, target]) => !allowedFor(folderOf(file) ?? 'lib/run').includes(folderOf(target))),
  ).toEqual([]);
});

test('no file imports itself by way of others', () => {
  const done = new Set();
  const cycles = [];
  const visit = (file, trail) => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' → '));
    if (trail.includes(file) || done.has(file)) return;
    const values = specifiersOf(file, /^(?:import|export) (?!type )[^;']*from '([^']+)'/gm);
    for (const target of resolved(file, values)) visit(target, [...trail, file]);
    done.add(file);
  };
  for (const file of sources) visit(file, []);
  expect(cycles).toEqual([]);
});

test('the engine does no I/O of its own', () => {
  const engine = sources.filter((file) => allowedFor('lib/job').includes(folderOf(file)));
  expect(
    engine.filter((file) =>
      specifiersOf(file).some((name) => /^(node:(fs|net|http|child_process)|@aws-sdk)/.test(name)),
    ),
  ).toEqual([]);
});

test('in lib, only the command prints or exits', () => {
  const quiet = sources.filter((file) => file.startsWith('lib/') && folderOf(file) !== 'lib/cli');
  expect(quiet.filter((file) => /\bconsole\.|process\.(exit|stdout|stderr)/.test(readFileSync(file, 'utf8')))).toEqual(
    [],
  );
});
