// Whether uvx or pipx would have to download a package before it could run a command.
import { basename, join } from 'node:path';
import { pathsIn } from '../../files/folders.js';
import type { Host } from '../../model/host.js';
import type { LaunchStep } from './launch-steps.js';
import { readRunnerLine, valuesOf } from './runner-line.js';

/** The options that take a value, in uv, pipx and similar runners. */
export const RUNNER_VALUES =
  /^(?:-[pwifnC]|--(?:from|spec|with|with-editable|with-requirements|python|directory|project|package|extra|group|env-file|index|index-url|default-index|extra-index-url|find-links|cache-dir|config-file|constraints?|exclude-newer|prerelease|refresh-package|pip-args|name|prefix))$/;

const normalised = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '_');

/** The virtual environments that this runner has made for earlier runs, or for `install`. */
function environmentsOf(runner: 'uv' | 'pipx', { env }: LaunchStep, { home }: Host): string[] {
  const data = env.XDG_DATA_HOME ?? join(home, '.local', 'share');
  const cache = env.XDG_CACHE_HOME ?? join(home, '.cache');
  if (runner === 'pipx') {
    const homes = [env.PIPX_HOME ?? join(home, '.local', 'pipx')].map((folder) => join(folder, '.cache'));
    return [...homes, join(cache, 'pipx'), join(home, 'Library', 'Caches', 'pipx')].flatMap(pathsIn);
  }
  const cached = pathsIn(env.UV_CACHE_DIR ?? join(cache, 'uv')).filter((path) =>
    basename(path).startsWith('environments-'),
  );
  return [...pathsIn(env.UV_TOOL_DIR ?? join(data, 'uv', 'tools')), ...cached.flatMap(pathsIn).flatMap(pathsIn)];
}

function isInstalled(spec: string, environments: readonly string[]): boolean {
  const [, name, wanted] = /^(\w[\w.-]*)(?:\[[^\]]*\])?(?:(?:==|@)(\d[\w.+]*)|[<>~!][^@]*)?$/.exec(spec) ?? [];
  // `@latest`, a git address and a folder are fetched or built again.
  if (name === undefined) return false;
  return environments
    .flatMap((environment) => pathsIn(join(environment, 'lib')))
    .flatMap((python) => pathsIn(join(python, 'site-packages')))
    .some((path) => {
      const [, found = '', version] = /^(.+)-([^-]+)\.dist-info$/.exec(basename(path)) ?? [];
      return normalised(found) === normalised(name) && (wanted === undefined || version === wanted);
    });
}

/** The package that uvx, `uv tool run` or `pipx run` would have to fetch for this command. */
export function missingPythonPackage(step: LaunchStep, host: Host): string | undefined {
  const [command = '', ...args] = step.words;
  const name = basename(command);
  const verb = name === 'uvx' ? [] : name === 'uv' ? ['tool', 'run'] : name === 'pipx' ? ['run'] : undefined;
  const { rest } = readRunnerLine(args, RUNNER_VALUES);
  if (!verb?.every((word, at) => rest[at] === word)) return undefined;
  const line = readRunnerLine(verb.length > 0 ? rest.slice(verb.length) : args, RUNNER_VALUES);
  const [spec = line.rest[0]] = valuesOf(line, '--from', '--spec');
  if (spec === undefined || valuesOf(line, '--offline').length > 0) return undefined;
  if (valuesOf(line, '--refresh', '--no-cache', '--reinstall', '--upgrade').length > 0) return spec;
  const environments = environmentsOf(name === 'pipx' ? 'pipx' : 'uv', step, host);
  return [spec, ...valuesOf(line, '--with', '-w')].find((wanted) => !isInstalled(wanted, environments));
}
