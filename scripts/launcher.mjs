#!/usr/bin/env node
// Starts the command from its bundled files. Compiling them would take most of a short run's time, so the build keeps
// V8's bytecode beside each, for the Node that it ran on. On any other Node they compile as usual.
const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { Script } = process.getBuiltinModule('node:vm');

/** By the URL of each one's bytecode, for the build to save. */
export const scripts = new Map();
const modules = new Map();

function load(specifier) {
  if (!specifier.startsWith('./')) return process.getBuiltinModule(specifier);
  if (!modules.has(specifier)) {
    const file = new URL(`command/${specifier}`, import.meta.url);
    const bytecode = `${file}.${process.version}-${process.platform}-${process.arch}`;
    const cachedData = existsSync(new URL(bytecode)) ? readFileSync(new URL(bytecode)) : undefined;
    const source = `(function (module, require, importMeta) {${readFileSync(file, 'utf8')}\n})`;
    scripts.set(bytecode, new Script(source, { filename: file.href, cachedData }));
    modules.set(specifier, { exports: {} });
    scripts.get(bytecode).runInThisContext()(modules.get(specifier), load, import.meta);
  }
  return modules.get(specifier).exports;
}

load('./main.js');
