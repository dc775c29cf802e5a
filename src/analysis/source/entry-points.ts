// Finding the Python files that a launch starts with, through `python -m`, `uv run` and console scripts.
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import type { StdioLaunch } from '../../model/launch.js';
import { isInside } from '../../model/paths.js';
import { valueAt } from '../../model/record.js';
import { type LaunchStep, stepsOf } from '../commands/launch-steps.js';
import { RUNNER_VALUES } from '../commands/python-packages.js';
import { readRunnerLine, valuesOf } from '../commands/runner-line.js';
import { filesOfModule, kindOf } from './module-files.js';
import { MAX_BLOCKING_MS, withinTime } from '../../files/parser-limits.js';

/** A Python file, and the folders in which its absolute imports are looked for. */
export type PythonModule = { readonly file: string; readonly roots: readonly string[] };

/** Runners can be nested, as in `uv run mcp run server.py`. */
const MAX_RUNNERS = 4;
const PYTHON = /^(?:python|pypy)[\d.]*$/;

function rootsFrom(folder: string, { cwd, env }: LaunchStep): string[] {
  const listed = (env.PYTHONPATH ?? '').split(delimiter).filter(Boolean);
  // An editable install makes the project's folder, or its `src`, importable.
  const project = isInside(cwd, folder) ? [cwd, join(cwd, 'src')] : [];
  return [folder, ...listed.map((path) => resolve(cwd, path)), ...project];
}

function scriptModules(path: string, step: LaunchStep): PythonModule[] {
  const named = resolve(step.cwd, path);
  const file = kindOf(named) === 'folder' ? join(named, '__main__.py') : named;
  return [{ file, roots: rootsFrom(dirname(file), step) }];
}

function namedModules(dotted: string, step: LaunchStep): PythonModule[] {
  const roots = rootsFrom(step.cwd, step);
  return filesOfModule(dotted, roots).map((file) => ({ file, roots }));
}

/** The module behind a console script that the project's pyproject.toml declares. */
async function declaredScript(name: string, step: LaunchStep): Promise<PythonModule[]> {
  const read = readTextFile(join(step.cwd, 'pyproject.toml'), MEBIBYTE);
  if (read.kind !== 'text' || !read.text.includes(name)) return [];
  const { parse } = await import('smol-toml');
  try {
    const project = withinTime(MAX_BLOCKING_MS, () => parse(read.text))?.result;
    const target = valueAt(project, 'project', 'scripts', name) ?? valueAt(project, 'tool', 'poetry', 'scripts', name);
    return typeof target === 'string' ? namedModules(target.split(':')[0] ?? '', step) : [];
  } catch {
    // The server cannot start with a broken pyproject.toml, and its probe says so.
    return [];
  }
}

async function entriesOf(step: LaunchStep, depth = 0): Promise<PythonModule[]> {
  const [command = '', ...args] = step.words;
  const name = basename(command);
  if (depth > MAX_RUNNERS) return [];
  if (PYTHON.test(name)) {
    const line = readRunnerLine(args, /^-(?:[WX]|[A-Za-z]*[mc])$/);
    const [flag, value = ''] = line.options.find(([option]) => /^-[A-Za-z]*[mc]$/.test(option)) ?? [];
    if (flag) return flag.endsWith('m') ? namedModules(`${value}.__main__`, step) : [];
    return line.rest[0] ? scriptModules(line.rest[0], step) : [];
  }
  if (/^(?:uvx?|poetry|pipenv|pdm|hatch|pixi|conda|mcp|fastmcp)$/.test(name)) {
    const outer = readRunnerLine(args, RUNNER_VALUES);
    if (name !== 'uvx' && outer.rest[0] !== 'run') return [];
    const inner = readRunnerLine(outer.rest.slice(name === 'uvx' ? 0 : 1), RUNNER_VALUES);
    const line = { options: [...outer.options, ...inner.options], rest: inner.rest };
    const moved = {
      ...step,
      cwd: resolve(step.cwd, ...valuesOf(line, '--directory', '-C')),
      program: undefined,
      shebang: undefined,
    };
    const project = { ...moved, cwd: resolve(moved.cwd, ...valuesOf(line, '--project', '--from')) };
    const [target = ''] = line.rest;
    if (valuesOf(line, '-m', '--module').length > 0) return namedModules(`${target}.__main__`, project);
    // `mcp run server.py:app` names an object in the file.
    if (/\.py(?::\w+)?$/.test(target)) return scriptModules(target.replace(/:\w+$/, ''), moved);
    const found = await entriesOf({ ...moved, words: line.rest }, depth + 1);
    return found.length > 0 ? found : declaredScript(target, project);
  }
  if (step.program && /\b(?:python|pypy|uv )/.test(step.shebang ?? '')) {
    // A console script in `project/.venv/bin` only imports the real module, which is two folders above.
    const prefix = dirname(dirname(step.program));
    const isInstalled = kindOf(join(prefix, 'pyvenv.cfg')) === 'file';
    return scriptModules(step.program, isInstalled ? { ...step, cwd: dirname(prefix) } : step);
  }
  return [];
}

/** The Python files that a launch starts with. */
export async function entryPoints(launch: StdioLaunch): Promise<PythonModule[]> {
  const modules: PythonModule[] = [];
  for (const step of withinTime(MAX_BLOCKING_MS, () => stepsOf(launch))?.result ?? []) {
    modules.push(...(await entriesOf(step)));
    // Each step may parse a pyproject.toml, and a script may have hundreds.
    await yieldTurn();
  }
  return modules;
}
