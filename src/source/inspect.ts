import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { pathsIn } from '../files/folders.js';
import { MEBIBYTE, readTextFile } from '../files/text-file.js';
import type { StdioLaunch } from '../model/launch.js';
import { entryPoints, filesOfModule, kindOf, type Module } from './entry-points.js';
import type { Import, PythonIssue } from './python-rules.js';
import { withLineFeeds } from './syntax.js';

export type SourceIssue = PythonIssue & { readonly file: string };

const MOST_FILES = 300;
const MOST_FOLDERS = 2000;
const FILE_BYTES = MEBIBYTE;
const INSTALLED = /\/(?:site-packages|dist-packages|node_modules|lib\/python\d[\d.]*)\//;
const NOT_SOURCE = /^(?:\..*|__pycache__|site-packages|node_modules|tests?|build|dist)$/;

function modulesIn(path: string): Module[] {
  if (kindOf(path) !== 'folder') return [{ file: path, roots: [dirname(path)] }];
  const modules: Module[] = [];
  const folders = [path];
  for (const folder of folders) {
    for (const entry of pathsIn(folder).filter((each) => !NOT_SOURCE.test(basename(each)))) {
      if (entry.endsWith('.py')) modules.push({ file: entry, roots: [path, dirname(path)] });
      else if (folders.length < MOST_FOLDERS && kindOf(entry) === 'folder' && !kindOf(join(entry, 'pyvenv.cfg')))
        folders.push(entry);
    }
  }
  return modules;
}

function importedBy({ file, roots }: Module, { module, name }: Import): Module[] {
  const dots = /^\.*/.exec(module)?.[0].length ?? 0;
  const folders = dots === 0 ? roots : [resolve(file, '../'.repeat(dots))];
  // What `from` takes out of a package may itself be a module.
  const files = filesOfModule(`${module}.${name ?? ''}`, folders);
  if (dots > 0) files.push(...filesOfModule('__init__', folders));
  return files.map((each) => ({ file: each, roots }));
}

/**
 * Applies the source rules to a Python server's own code: what the launch starts, the `extra` files and folders, and
 * whatever those import from the project. Nothing is run. `files` is every file that was read.
 */
export async function inspectSource(
  launch: StdioLaunch,
  extra: readonly string[],
): Promise<{ issues: SourceIssue[]; files: string[] }> {
  const named = extra.map((path) => resolve(launch.cwd, path)).flatMap(modulesIn);
  const queue = [...(await entryPoints(launch)), ...named];
  const seen = new Set<string>();
  const issues: SourceIssue[] = [];
  const files: string[] = [];
  for (const module of queue) {
    if (files.length >= MOST_FILES) break;
    const { file } = module;
    const real = kindOf(file) === 'file' ? realpathSync(file) : undefined;
    if (real === undefined || seen.has(real) || (INSTALLED.test(real) && !named.includes(module))) continue;
    seen.add(real);
    const read = readTextFile(file, FILE_BYTES);
    if (read.kind !== 'text') continue;
    files.push(file);
    const found = (await import('./python-rules.js')).inspectPython(withLineFeeds(read.text));
    issues.push(...found.issues.map((issue) => ({ ...issue, file })));
    queue.push(...found.imports.flatMap((each) => importedBy(module, each)));
    // Parsing a large project must not hold up a key press.
    await yieldTurn();
  }
  return { issues, files };
}
