import { join, sep } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

/** The machine as the program sees it. Passed in, so that a test or the demo can stand in another home. */
export type Host = {
  readonly home: string;
  readonly cwd: string;
  readonly env: Environment;
  readonly platform: NodeJS.Platform;
  /** Where machine-wide paths such as /etc start. */
  readonly root: string;
  readonly now: () => number;
};

/** Found from the home alone: Codex and the desktop clients strip XDG_* before they start a wrapper. */
export function stateFolder(home: string): string {
  return join(home, '.local', 'state', 'mcptether');
}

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
