// The second tier of tests. With arguments, it runs just the service suites that they name.
import { delimiter, dirname } from 'node:path';
import { installPrograms, program } from '../test/support/programs.js';
import { runVitest, SERVICE_SUITES } from './vitest.mjs';

installPrograms();
const node = program('node');
const onNode24 = { node, env: { PATH: dirname(node) + delimiter + process.env.PATH } };
const named = process.argv.slice(2);
if (named.length === 0) await runVitest([], onNode24);
await runVitest([...SERVICE_SUITES, ...named], onNode24);
