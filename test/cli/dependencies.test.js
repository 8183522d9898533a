import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dependencies, peerDependencies } from '../../package.json';

const PACKAGE = /(?:\b(?:require|import)\(|^(?:import .*|\}) from )"(?!node:)((?:@[\w-]+\/)?\w[\w.-]*)[^"]*"/gm;

test('every package that the command, the library or the construct loads is installed with them', () => {
  const built = readdirSync('dist', { recursive: true }).filter((file) => /^(?!functions).*\.c?js$/.test(file));
  const loaded = built.flatMap((file) =>
    Array.from(readFileSync(`dist/${file}`, 'utf8').matchAll(PACKAGE), ([, name]) => name),
  );
  expect(loaded).toEqual(expect.arrayContaining(['commander', 'hyparquet', 'aws-cdk-lib']));
  expect(loaded.filter((name) => !(name in dependencies || name in peerDependencies))).toEqual([]);
});
