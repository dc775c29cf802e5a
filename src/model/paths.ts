import { sep } from 'node:path';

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
