import { delimiter, isAbsolute, sep } from 'node:path';
import type { Environment } from './host.js';

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** A path as a person would type it: relative to the project when it is inside, else from `~`. */
export function shortPath(path: string, home: string, project?: string): string {
  if (project && project !== home && project !== sep && path !== project && isInside(project, path)) {
    return path.slice(project.length + 1);
  }
  return home !== sep && isInside(home, path) ? `~${path.slice(home.length)}` : path;
}

/** The PATH for a tool that we run. `npx` adds the project's node_modules/.bin, and a cloned project must not supply one. */
export function toolPath({ PATH = '' }: Environment): string {
  const folders = PATH.split(delimiter).filter((one) => isAbsolute(one) && !one.includes('node_modules'));
  return [...folders, '/usr/bin'].join(delimiter);
}
