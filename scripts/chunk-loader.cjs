// Copied into dist/ by the build, and called by each entry file there.
// Runs the bundle's chunks with the V8 bytecode that the build saved, which about halves the time to start.
// Under another Node than the one that built it there is none, and the chunks are compiled as usual.
'use strict';
const { readFileSync } = require('node:fs');
const { basename, join } = require('node:path');
const { Script } = require('node:vm');

const BYTECODE = join('bytecode', `${process.version}-${process.platform}-${process.arch}`);
const modules = new Map();

function compile(folder, name, cachedData) {
  const filename = join(folder, 'chunks', name);
  return new Script(`(function(module,exports,require){${readFileSync(filename, 'utf8')}\n})`, {
    filename,
    cachedData,
  });
}

function bytecodeOf(name) {
  try {
    // A chunk's name holds the hash of its content, so this is never that of an older one.
    return readFileSync(join(__dirname, BYTECODE, `${name}.bin`));
  } catch {
    return undefined;
  }
}

function load(path) {
  if (!path.startsWith('.')) return require(path);
  const name = basename(path);
  if (!modules.has(name)) {
    const module = { exports: {} };
    const run = compile(__dirname, name, bytecodeOf(name)).runInThisContext();
    modules.set(name, module);
    run(module, module.exports, load);
  }
  return modules.get(name).exports;
}

/** The program reports its own failures once it runs. This reports a failure to load it. */
function start(path) {
  try {
    load(path);
  } catch (error) {
    console.error(`mcptether: its own files cannot be loaded, so install it again: ${error.message}`);
    process.exitCode = 2;
  }
}

module.exports = { BYTECODE, compile, start };
