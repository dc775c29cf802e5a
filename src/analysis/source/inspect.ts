import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pathsIn } from '../../files/folders.js';
import { MAX_BLOCKING_MS, withinTime } from '../../files/parser-limits.js';
import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import type { StdioLaunch } from '../../model/launch.js';
import { entryPoints, type PythonModule } from './entry-points.js';
import { filesOfModule, INSTALLED, kindOf } from './module-files.js';
import type { PythonImport } from './python-imports.js';
import { type InspectedFile, projectIssues } from './project-rules.js';
import { runParser } from './run-parser.js';
import { withLineFeeds } from './syntax-nodes.js';
import type { SourceIssue } from '../../model/observations.js';

const MAX_FILES = 300;
const MAX_FOLDERS = 2000;
const MAX_IMPORTS = 1000;
/**
 * Give up after this many files exceed a parser limit: each may have taken seconds, and a project may have hundreds.
 */
const MAX_REFUSED_FILES = 3;
const MAX_FILE_BYTES = MEBIBYTE;
const NOT_SOURCE = /^(?:\..*|__pycache__|site-packages|node_modules|tests?|build|dist)$/;

function modulesIn(path: string): PythonModule[] {
  if (kindOf(path) !== 'folder') return [{ file: path, roots: [dirname(path)] }];
  const modules: PythonModule[] = [];
  const folders = [path];
  for (const folder of folders) {
    for (const entry of pathsIn(folder).filter((each) => !NOT_SOURCE.test(basename(each)))) {
      if (entry.endsWith('.py')) modules.push({ file: entry, roots: [path, dirname(path)] });
      else if (folders.length < MAX_FOLDERS && kindOf(entry) === 'folder' && !kindOf(join(entry, 'pyvenv.cfg')))
        folders.push(entry);
    }
  }
  return modules;
}

function importedBy({ file, roots }: PythonModule, { module, name }: PythonImport): PythonModule[] {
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
  signal?: AbortSignal,
): Promise<{ issues: SourceIssue[]; files: string[] }> {
  const named = extra.map((path) => resolve(launch.cwd, path)).flatMap(modulesIn);
  const queue = [...(await entryPoints(launch)), ...named];
  const tried = new Set<string>();
  const seen = new Set<string>();
  const inspected: InspectedFile[] = [];
  const files: string[] = [];
  let refused = 0;
  for (const module of queue) {
    if (signal?.aborted || files.length >= MAX_FILES || refused >= MAX_REFUSED_FILES) break;
    const { file } = module;
    if (tried.has(file) && !named.includes(module)) continue;
    tried.add(file);
    const real = kindOf(file) === 'file' ? realpathSync(file) : undefined;
    if (real === undefined || seen.has(real) || (INSTALLED.test(real) && !named.includes(module))) continue;
    seen.add(real);
    const read = readTextFile(file, MAX_FILE_BYTES);
    if (read.kind !== 'text') continue;
    files.push(file);
    const text = withLineFeeds(read.text);
    const { inspectPython } = await import('./python-rules.js');
    const found = await runParser({ kind: 'source-rules', text }, () => inspectPython(text), { signal });
    if (found.kind === 'over-limit') {
      refused += 1;
      continue;
    }
    inspected.push({ ...found, file, filesOf: (imported) => importedBy(module, imported).map((each) => each.file) });
    for (const each of found.imports.slice(0, MAX_IMPORTS)) queue.push(...importedBy(module, each));
  }
  return {
    issues:
      withinTime(MAX_BLOCKING_MS, () => projectIssues(inspected))?.result ??
      inspected.flatMap(({ file, issues }) => issues.map((issue) => ({ ...issue, file }))),
    files,
  };
}
