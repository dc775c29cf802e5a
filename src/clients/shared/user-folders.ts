import { isAbsolute, join, resolve } from 'node:path';
import type { Host } from '../../model/host.js';
import { isInside } from '../../model/paths.js';
import { osOf } from '../../os/index.js';
import type { ConfigQuery } from '../adapter.js';

/** The path that a variable names, if it is set. */
export function override({ env, cwd }: Host, name: string): string | undefined {
  const path = env[name];
  return path ? resolve(cwd, path) : undefined;
}

export function configHome(host: Host): string {
  return override(host, 'XDG_CONFIG_HOME') ?? join(host.home, '.config');
}

/** Where a desktop app keeps its settings. */
export function appData(host: Host): string {
  return osOf(host).folders.appData();
}

/** A machine-wide folder. */
export function systemFolder(host: Host, linux: string, macos: string): string {
  return osOf(host).folders.systemConfig({ linux, macos });
}

export function expandHome(path: string, home: string): string {
  return path === '~' || path.startsWith('~/') ? home + path.slice(1) : path;
}

/** Whether the file could have come with a cloned repository. False if the project is the home or a folder above it. */
export function isProjectFile({ host, project }: ConfigQuery, path: string): boolean {
  return !isInside(project, host.home) && isInside(project, path);
}

/** A server's working folder. A relative `cwd` lets the project decide what runs, so it needs the project's trust. */
export function startFolder(cwd: unknown, project: string): { readonly cwd: string; readonly fromProject: boolean } {
  if (typeof cwd !== 'string' || cwd === '') return { cwd: project, fromProject: false };
  return { cwd: resolve(project, cwd), fromProject: !isAbsolute(cwd) };
}
