// Choosing the command that starts mcptether from a config entry. It must work with any PATH, and must still be there
// after this run: `npx mcptether` runs from a cache, so such a build is first copied into the home folder.
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { realPath } from '../files/folders.js';
import type { Host } from '../model/host.js';
import { isInside } from '../model/paths.js';
import { RefusalError } from './refusal-error.js';
import { chownToFolderOwner, makeFolders } from './store/owner.js';

export type Installation = {
  /** `process.execPath`. */
  readonly node: string;
  /** The real path of the running cli.js. Its folder is self-contained. */
  readonly cli: string;
};

/** A copy of the program's folder that is to be made when the plan is applied. */
export type PermanentInstall = { readonly from: string; readonly to: string };
export type Launcher = { readonly words: readonly string[]; readonly install?: PermanentInstall };

/** For a config that teammates share, where a path of this machine would not work. */
export const PORTABLE: Launcher = { words: ['mcptether'] };

/** The caches of npx, pnpm dlx, bunx and yarn dlx, and fnm's folder for each shell. */
export const RUNNER_CACHE = /\/(?:_npx|dlx(?:-\w+)?|bunx-[^/]+|xfs-\w+|fnm_multishells|\.cache|Library\/Caches)\//;
const TEMPORARY = /^(?:\/private)?\/(?:tmp|var\/tmp|var\/folders|run|dev\/shm)\//;
/** A clean install replaces a project's node_modules, and an upgrade replaces a folder of Homebrew or Nix. */
const REPLACED = /(?<!\/lib)\/node_modules\/|\/Cellar\/|^\/nix\/store\//;

function isTemporary(path: string, { env }: Host): boolean {
  const inTemporary = env.TMPDIR ? isInside(realPath(env.TMPDIR), path) : false;
  return inTemporary || [RUNNER_CACHE, TEMPORARY, REPLACED].some((place) => place.test(path));
}

/** `process.execPath` has its links resolved, and Homebrew, snap and Nix drop that path at the next upgrade. */
function permanentNode(node: string, host: Host): string {
  const onPath = (host.env.PATH ?? '').split(delimiter).filter((folder) => folder.startsWith('/'));
  const others = [...onPath, '/opt/homebrew/bin', '/usr/local/bin', '/usr/bin'].map((folder) => join(folder, 'node'));
  const linked = node.replace(/\/Cellar\/([^/]+)\/[^/]+/, '/opt/$1').replace(/^(\/snap\/[^/]+)\/\d+/, '$1/current');
  const permanent = [linked, node, ...others].filter((path) => existsSync(path) && !isTemporary(path, host));
  const found = permanent.find((path) => realPath(path) === realPath(node));
  if (found) return found;
  // A different Node may be too old, so it is used only when the running one is in a package runner's cache.
  const fallback = RUNNER_CACHE.test(node) ? permanent[0] : node;
  if (!fallback)
    throw new RefusalError('The only Node here is in a cache that will be cleared. Install Node, then retry.');
  return fallback;
}

/** The entry files import their chunks by content hash, so together they identify the whole build. */
function buildHash(dist: string): string {
  const hash = createHash('sha256');
  for (const name of readdirSync(dist).sort()) if (/\.c?js$/.test(name)) hash.update(readFileSync(join(dist, name)));
  return hash.digest('hex').slice(0, 12);
}

export function launcherOf({ node, cli }: Installation, host: Host): Launcher {
  const installFolder = join(host.home, '.local', 'share', 'mcptether');
  if (isInside(realPath(installFolder), cli) || !isTemporary(cli, host))
    return { words: [permanentNode(node, host), cli] };
  const to = join(installFolder, buildHash(dirname(cli)));
  return { words: [permanentNode(node, host), join(to, basename(cli))], install: { from: dirname(cli), to } };
}

/** Copies to a temporary folder and renames that, so that the install is never seen half made. */
export function installPermanently({ from, to }: PermanentInstall): void {
  if (existsSync(to)) return;
  makeFolders(dirname(to));
  const staging = mkdtempSync(`${to}.`);
  try {
    cpSync(from, staging, { recursive: true, dereference: true });
    chmodSync(staging, 0o755);
    const inside = readdirSync(staging, { recursive: true, encoding: 'utf8' }).sort();
    for (const name of ['', ...inside]) chownToFolderOwner(join(staging, name));
    renameSync(staging, to);
  } catch (error) {
    // Another run may have made the same copy meanwhile.
    if (!existsSync(to)) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
