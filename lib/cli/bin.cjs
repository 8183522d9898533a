#!/usr/bin/env node
// Becomes dist/catena.cjs. The cache, which Node 20 lacks, covers only the files that are loaded after this call.
require('node:module').enableCompileCache?.();
require('./command.cjs');
