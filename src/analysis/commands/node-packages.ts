// Whether npx, bunx or `dlx` would have to download a package before it could run a command.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ancestors, pathsIn } from '../../files/folders.js';
import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import type { Host } from '../../model/host.js';
import { parseJson, valueAt } from '../../model/record.js';
import type { LaunchStep } from './launch-steps.js';
import { readRunnerLine, valuesOf } from './runner-line.js';

const TAKES_VALUE = /^(?:-[pcwC]|--(?:package|call|workspace|prefix|registry|cache|userconfig|loglevel|node-options))$/;
const RUNNER = /^(?:(npx|bunx|pnpx)|(npm) (?:exec|x)|(bun) x|(pnpm|yarn) dlx)(?: |$)/;

function versionIn(folder: string): unknown {
  const read = readTextFile(join(folder, 'package.json'), MEBIBYTE);
  return read.kind === 'text' ? (valueAt(parseJson(read.text), 'version') ?? '') : undefined;
}

/** The prefixes that `npm install -g` may have used. */
function globalPrefixes({ env, program }: LaunchStep, home: string): string[] {
  const npmrc = readTextFile(join(home, '.npmrc'), MEBIBYTE);
  const configured = npmrc.kind === 'text' ? /^prefix *= *(.+)$/m.exec(npmrc.text)?.[1]?.trim() : undefined;
  const chosen = env.npm_config_prefix ?? env.NPM_CONFIG_PREFIX ?? configured?.replace(/^(?:~|\$\{HOME\})/, () => home);
  if (chosen) return [chosen];
  return program ? [dirname(dirname(program)), ...realpathSync(program).split('/lib/node_modules/').slice(0, -1)] : [];
}

/** The folders that this runner has installed packages into for earlier runs. */
function cachesOf(runner: string, { env }: LaunchStep, { home }: Host): string[] {
  if (runner.startsWith('np'))
    return pathsIn(join(env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? join(home, '.npm'), '_npx'));
  if (runner.startsWith('bun'))
    return pathsIn(env.TMPDIR ?? '/tmp').filter((path) => basename(path).startsWith('bunx-'));
  if (runner === 'yarn') return [];
  // pnpm's default is the first of these on Linux and the second on macOS.
  const defaults = [join(home, '.cache'), join(home, 'Library', 'Caches')];
  const caches = env.XDG_CACHE_HOME === undefined ? defaults : [env.XDG_CACHE_HOME];
  return caches.flatMap((cache) => pathsIn(join(cache, 'pnpm', 'dlx'))).map((path) => join(path, 'pkg'));
}

function isInstalled(spec: string, runner: string, step: LaunchStep, host: Host): boolean {
  if (/^(?:[./]|file:)/.test(spec)) return true;
  const [, name, wanted] = /^((?:@[\w.-]+\/)?[\w.-]+)(?:@(.+))?$/.exec(spec) ?? [];
  // A tag, a range or a git address may resolve to something new at any start.
  if (name === undefined || (wanted !== undefined && !/^\d+\.\d+\.\d+/.test(wanted))) return false;
  // `dlx` never uses what the project or the machine has installed.
  const local = /^(?:np|bun)/.test(runner) ? ancestors(step.cwd) : [];
  const prefixes = runner.startsWith('np') ? globalPrefixes(step, host.home) : [];
  const bins = [
    ...local.map((folder) => join(folder, 'node_modules', '.bin')),
    ...prefixes.map((prefix) => join(prefix, 'bin')),
  ];
  if (wanted === undefined && bins.some((folder) => existsSync(join(folder, name)))) return true;
  return [...local, ...prefixes.map((prefix) => join(prefix, 'lib')), ...cachesOf(runner, step, host)].some(
    (folder) => {
      const version = versionIn(join(folder, 'node_modules', name));
      return version !== undefined && (wanted === undefined || version === wanted);
    },
  );
}

/** The package that the runner would have to download for this command, if any. */
export function missingNodePackage(step: LaunchStep, host: Host): string | undefined {
  const [command = '', ...args] = step.words;
  const leading = readRunnerLine(args, TAKES_VALUE);
  const match = RUNNER.exec(`${basename(command)} ${leading.rest[0] ?? ''}`);
  const runner = match?.slice(1).find(Boolean);
  if (runner === undefined) return undefined;
  const own = match?.[1] ? { options: [], rest: leading.rest } : readRunnerLine(leading.rest.slice(1), TAKES_VALUE);
  const line = { options: [...leading.options, ...own.options], rest: own.rest };
  if (valuesOf(line, '--no', '--no-install', '--offline').length > 0) return undefined;
  const named = valuesOf(line, '-p', '--package');
  return (named.length > 0 ? named : line.rest.slice(0, 1)).find((spec) => !isInstalled(spec, runner, step, host));
}
