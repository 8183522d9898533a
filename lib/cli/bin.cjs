#!/usr/bin/env node
// Becomes dist/catena.cjs. The cache, which Node 20 lacks, covers only the files that are loaded after this call.
require('node:module').enableCompileCache?.();
const { setFlagsFromString } = require('node:v8');
// Rows live outside JavaScript's heap, so a larger young generation would only add 10 MiB.
setFlagsFromString('--semi-space-growth-factor=1');
// Node 20 would spend a fifth of a large run's CPU on optimising code that runs only once a batch.
if (process.version.startsWith('v20.')) setFlagsFromString('--interrupt-budget=2000000');
require('./command.cjs');
