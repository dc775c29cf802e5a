import type { Files } from '../../files/files.js';
import { findCommand, missingLauncher } from '../../files/find-command.js';
import { fallsBack, unwrapped } from '../../files/wrap-line.js';
import type { Environment } from '../../model/host.js';
import type { Launch } from '../../model/launch.js';
import type { MissingCommand } from '../../model/observations.js';

export function missingWrapperOf(launch: Launch | undefined, files: Files): string | undefined {
  if (launch?.transport !== 'stdio' || !fallsBack(launch)) return undefined;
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
  if (launcher && !fallsBack(launch)) return { word: launcher, wrapper: true };
  const server = unwrapped(launch);
  if (findCommand(server)) return undefined;
  const pathInOurShell = findCommand({ ...server, env: {}, inherited: ourEnv });
  return { word: server.command, wrapper: false, pathInOurShell };
}
