import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

/** Calls the built command in a folder. An object among the arguments adds to its environment. */
export function catena(cwd, ...args) {
  const env = Object.assign({ ...process.env, COLUMNS: '' }, ...args.filter((arg) => typeof arg === 'object'));
  const words = args.filter((arg) => typeof arg === 'string');
  return spawnSync(process.execPath, [resolve('dist/catena.js'), ...words], { cwd, env, encoding: 'utf8' });
}
