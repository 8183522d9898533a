#!/usr/bin/env node
// Starts the command from its bundled files. Compiling them would take most of a short run's time, so the build keeps
// V8's bytecode beside each, for the Node that it ran on. On any other Node they compile as usual.
// It is CommonJS because Node's loader of ES modules takes some milliseconds to start.
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

/** By the path of each one's bytecode, for the build to save. */
exports.scripts = new Map();
const modules = new Map();
const importMeta = { resolve: (specifier) => pathToFileURL(require.resolve(specifier)).href };

function load(specifier) {
  if (!specifier.startsWith('./')) return require(specifier);
  if (!modules.has(specifier)) {
    const filename = join(__dirname, 'command', specifier);
    const bytecode = `${filename}.${process.version}-${process.platform}-${process.arch}`;
    const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
    const source = `(function (module, require, importMeta) {${readFileSync(filename, 'utf8')}\n})`;
    const script = new Script(source, { filename, cachedData });
    exports.scripts.set(bytecode, script);
    modules.set(specifier, { exports: {} });
    script.runInThisContext()(modules.get(specifier), load, importMeta);
  }
  return modules.get(specifier).exports;
}

load('./main.js');
