import type { Files } from '../../files/files.js';
import { findCommand, missingLauncher } from '../../files/find-command.js';
import { fallsBack, unwrapped, wrapLineOf } from '../../files/wrap-line.js';
import type { Environment } from '../../model/host.js';
import type { Launch, StdioLaunch } from '../../model/launch.js';
import type { MissingCommand } from '../../model/observations.js';

/** Whether the shell in front of an entry still starts something, although the wrapper's own path has gone. */
function hasFallback(launch: StdioLaunch, files: Files): boolean {
  const line = wrapLineOf(launch);
  if (!line?.shell) return false;
  const isOnPath = (command: string): boolean => findCommand({ ...launch, command }) !== undefined;
  const [, cli] = line.launcher;
  return fallsBack(launch) || isOnPath('mcptether') || (cli !== undefined && files.exists(cli) && isOnPath('node'));
}

export function missingWrapperOf(launch: Launch | undefined, files: Files): string | undefined {
  if (launch?.transport !== 'stdio' || !hasFallback(launch, files)) return undefined;
  return missingLauncher(launch, (path) => files.exists(path));
}

/** The program that a stdio entry needs and its client would not find, be it the server or our wrapper. */
export function missingCommandOf(
  launch: Launch | undefined,
  files: Files,
  ourEnv: Environment,
): MissingCommand | undefined {
  if (launch?.transport !== 'stdio') return undefined;
  const launcher = missingLauncher(launch, (path) => files.exists(path));
  if (launcher && !hasFallback(launch, files)) return { word: launcher, wrapper: true };
  const server = unwrapped(launch);
  if (findCommand(server)) return undefined;
  const pathInOurShell = findCommand({ ...server, env: {}, inherited: ourEnv });
  return { word: server.command, wrapper: false, pathInOurShell };
}
