import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';

const TESTS = resolve(import.meta.dirname, '../test');
const IMPORT = /^(?:import|export|\}).* from '([^']+)';$/gm;
const SLOW_MODULES = ['node:child_process', 'esbuild', '@xterm/headless'];

/** The test helper that an import names, if any. TypeScript files are imported as `.js`. */
function helperFile(importer, specifier) {
  const path = resolve(dirname(importer), specifier);
  if (!specifier.startsWith('.') || relative(TESTS, path).startsWith('..')) return undefined;
  return [path, ...['.ts', '.tsx'].map((extension) => path.replace(/\.js$/, extension))].find(existsSync);
}

function importsSlowModule(test) {
  const files = new Set([test]);
  for (const file of files) {
    for (const [, specifier] of readFileSync(file, 'utf8').matchAll(IMPORT)) {
      if (SLOW_MODULES.includes(specifier)) return true;
      const helper = helperFile(file, specifier);
      if (helper) files.add(helper);
    }
  }
  return false;
}

const testFiles = () => readdirSync(TESTS, { recursive: true }).filter((name) => /\.test\.tsx?$/.test(name));

/**
 * The test files that import no way to start a process or a terminal emulator, directly or through a test helper.
 * A file with `fuzz` or `property` in its name runs thousands of random cases, and is left out too.
 */
export function quickTests() {
  return testFiles()
    .filter((name) => !/^macos\/|^real\/|fuzz|property/.test(name))
    .filter((name) => !importsSlowModule(join(TESTS, name)))
    .map((name) => join('test', name));
}

/** The monitor's and the supervisor's tests, and those elsewhere in which a command follows or ends processes. */
const ON_MACOS =
  /^(?:monitor|supervisor|os)\/|^(?:probe\/stdio|repair\/orphans|reports\/watch|history\/writers|e2e\/(?:acceptance|clients|restart))\./;
/** A wrapper of a remote server starts no process, and asks the system nothing. */
const REMOTE_WRAPPER = /^supervisor\/http\/(?!monitor)/;

/** The test files that run again on the macOS code path. One that can start no process never reaches it. */
export function macosTests() {
  return testFiles()
    .filter((name) => ON_MACOS.test(name) && !REMOTE_WRAPPER.test(name) && importsSlowModule(join(TESTS, name)))
    .map((name) => join('test', name));
}
