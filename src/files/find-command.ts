import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import type { StdioLaunch } from '../model/launch.js';
import { wrapLineOf } from './wrap-line.js';

/** What execvp searches when PATH is unset. */
export const DEFAULT_PATH = '/usr/bin:/bin';

function isExecutable(file: string): boolean {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * The file that this launch would run, searched as execvp would with the client's PATH and working folder. The `which`
 * package takes no working folder, and checks mode bits only, so it misses `noexec` mounts and ACLs.
 */
export function findCommand({
  command,
  cwd,
  env,
  inherited,
}: Omit<StdioLaunch, 'args' | 'transport'>): string | undefined {
  const folders = command.includes('/') ? [''] : (env.PATH ?? inherited.PATH ?? DEFAULT_PATH).split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, command)).find(isExecutable);
}

/** For a wrapped entry, the part of the command that starts mcptether (Node, or cli.js) and does not exist. */
export function missingLauncher(launch: StdioLaunch, exists: (path: string) => boolean): string | undefined {
  return wrapLineOf(launch)?.launcher.find((word, index) =>
    index === 0 ? !findCommand({ ...launch, command: word }) : isAbsolute(word) && !exists(word),
  );
}
