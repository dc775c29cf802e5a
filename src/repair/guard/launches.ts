// What a launch comes down to, for comparing a server before and after a repair.
import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import type { Files } from '../../files/files.js';
import { findCommand, missingLauncher } from '../../files/find-command.js';
import type { Launch } from '../../model/launch.js';
import { unwrapped, wrapLineOf } from '../../files/wrap-line.js';
import { isInside } from '../../model/paths.js';
import { sameValue } from '../edit/syntax.js';
import { type PermanentInstall, RUNNER_CACHE } from '../launcher.js';
import { loopCommand } from '../../analysis/commands/loop-command.js';

/** The address, or the folder and the command inside any wrapper or plain restart loop. */
function serverOf(launch: Launch | undefined, files: Files): readonly string[] {
  if (launch?.transport !== 'stdio') return launch ? [launch.transport, launch.url] : [];
  const server = unwrapped(launch);
  const words = [server.command, ...server.args];
  return [server.cwd, ...(loopCommand(words, server, files) ?? words)];
}

export function startSameServer(one: Launch | undefined, other: Launch | undefined, files: Files): boolean {
  return sameValue(serverOf(one, files), serverOf(other, files));
}

function variablesOf(launch: Launch | undefined): Readonly<Record<string, string>> {
  return launch?.transport === 'stdio' ? launch.env : (launch?.headers ?? {});
}

/** The names of the variables or headers that `after` lacks, and of those that it gives another value. */
export function compareVariables(
  before: Launch | undefined,
  after: Launch | undefined,
): { readonly dropped: string[]; readonly altered: string[] } {
  const now = variablesOf(after);
  const differing = Object.entries(variablesOf(before))
    .filter(([name, value]) => now[name] !== value && !(name === 'PATH' && now.PATH?.endsWith(delimiter + value)))
    .map(([name]) => name);
  return {
    dropped: differing.filter((name) => now[name] === undefined),
    altered: differing.filter((name) => now[name] !== undefined),
  };
}

/** The word of a launch that names no program. `copies` of mcptether are made before the entry is written. */
export function missingProgram(launch: Launch | undefined, instances: readonly PermanentInstall[]): string | undefined {
  if (launch?.transport !== 'stdio') return undefined;
  // `npx mcptether` puts us on the PATH for that one run.
  if (wrapLineOf(launch) && RUNNER_CACHE.test(findCommand(launch) ?? '')) return launch.command;
  const willExist = (path: string): boolean => existsSync(path) || instances.some(({ to }) => isInside(to, path));
  const server = unwrapped(launch);
  return missingLauncher(launch, willExist) ?? (findCommand(server) ? undefined : server.command);
}
