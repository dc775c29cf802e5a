// Comparing what two config entries start, whether or not they have a wrapper or a restart loop around it.
import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import type { Files } from '../../files/files.js';
import { findCommand, missingLauncher } from '../../files/find-command.js';
import type { Launch } from '../../model/launch.js';
import { fallsBack, serverBehind, unwrapped, wrapLineOf } from '../../files/wrap-line.js';
import { isInside } from '../../model/paths.js';
import { sameValue } from '../edit/syntax.js';
import { type PermanentInstall, RUNNER_CACHE } from '../launcher.js';
import { bearerVariableOf } from '../remote-entry.js';
import { loopCommand } from '../../analysis/commands/loop-command.js';

/** The address, or the folder and the command inside any wrapper or plain restart loop. */
function identityOf(launch: Launch | undefined, files: Files): readonly string[] {
  const server = launch && serverBehind(launch);
  if (server?.transport !== 'stdio') return server ? [server.url] : [];
  const words = [server.command, ...server.args];
  return [server.cwd, ...(loopCommand(words, server, files) ?? words)];
}

export function startSameServer(one: Launch | undefined, other: Launch | undefined, files: Files): boolean {
  return sameValue(identityOf(one, files), identityOf(other, files));
}

function variablesOf(launch: Launch | undefined): Readonly<Record<string, string>> {
  const server = launch && serverBehind(launch);
  if (!server || server.transport === 'stdio') return server?.env ?? {};
  const variable = bearerVariableOf(server.headerCommand?.script);
  const token = variable && server.headerCommand?.inherited[variable];
  // The wrapper sends no header that is empty.
  const headers = Object.fromEntries(Object.entries(server.headers).filter(([, value]) => value !== ''));
  return token ? { ...headers, Authorization: `Bearer ${token}` } : headers;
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

/**
 * The program or script that the launch would not find, if any. `installs` count as present: they are made before the
 * entry is written.
 */
export function missingProgram(launch: Launch | undefined, installs: readonly PermanentInstall[]): string | undefined {
  if (launch?.transport !== 'stdio') return undefined;
  const server = unwrapped(launch);
  const missingServer = findCommand(server) ? undefined : server.command;
  if (fallsBack(launch)) return missingServer;
  // `npx mcptether` puts mcptether on the PATH for that one run only.
  if (wrapLineOf(launch) && RUNNER_CACHE.test(findCommand(launch) ?? '')) return launch.command;
  const willExist = (path: string): boolean => existsSync(path) || installs.some(({ to }) => isInside(to, path));
  return missingLauncher(launch, willExist) ?? missingServer;
}
