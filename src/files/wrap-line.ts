// Reads and writes a command line that runs a server under `mcptether wrap`.
import type { Launch, RemoteSource, StdioLaunch } from '../model/launch.js';
import { fallbackShellOf } from './fallback-shell.js';
import { startsMcptether } from './own-program.js';
import { remoteFlags, takeRemoteFlags } from './remote-line.js';

/** What the wrapper runs or reaches: the server's own command and arguments, or a remote server. */
export type WrapTarget =
  | { readonly inner: readonly string[]; readonly remote?: undefined }
  | { readonly inner?: undefined; readonly remote: RemoteSource };

type NamelessWrapLine = WrapTarget & {
  /** The `sh -c SCRIPT` in front, which finds another way to start when the launcher has gone. */
  readonly shell?: readonly string[];
  /** The words that start mcptether: `mcptether`, `node …/cli.js`, `npx -y mcptether`. */
  readonly launcher: readonly string[];
  /** `--name` and the other options, without those that describe a remote server. */
  readonly flags: readonly string[];
};

export type WrapLine = NamelessWrapLine & { readonly name: string };

/**
 * Splits `… wrap [flags] -- COMMAND…` or `… wrap [flags] --url URL`, however mcptether itself is started. A relative
 * path to it is taken from `cwd`.
 */
export function splitWrapLine(all: readonly string[], cwd?: string): NamelessWrapLine | undefined {
  const shell = fallbackShellOf(all);
  const words = all.slice(shell?.length);
  const start = words.indexOf('wrap');
  if (start < 1) return undefined;
  const end = words.includes('--', start) ? words.indexOf('--', start) : words.length;
  const [launcher, flags, inner] = [words.slice(0, start), words.slice(start + 1, end), words.slice(end + 1)];
  const line = inner.length > 0 ? { flags, inner } : takeRemoteFlags(flags);
  if (line && shell) return { shell, launcher, ...line };
  return line && startsMcptether(launcher, cwd) ? { launcher, ...line } : undefined;
}

export function writeWrapLine({ shell = [], launcher, flags, inner, remote }: NamelessWrapLine): string[] {
  return [...shell, ...launcher, 'wrap', ...flags, ...(remote ? remoteFlags(remote) : ['--', ...inner])];
}

/** Like `splitWrapLine`, but undefined without `--name`, which `wrap` needs in order to start. */
export function readWrapLine(words: readonly string[], cwd?: string): WrapLine | undefined {
  const line = splitWrapLine(words, cwd);
  if (!line) return undefined;
  const { flags } = line;
  const at = flags.findIndex((flag) => flag === '--name' || flag.startsWith('--name='));
  const name = flags[at] === '--name' ? flags[at + 1] : flags[at]?.slice('--name='.length);
  return name === undefined ? undefined : { ...line, name };
}

export function wrapLineOf({ command, args, cwd }: StdioLaunch): WrapLine | undefined {
  return readWrapLine([command, ...args], cwd);
}

/** Whether a wrapped entry starts its server directly when mcptether cannot be started. */
export function fallsBack(launch: StdioLaunch): boolean {
  const line = wrapLineOf(launch);
  return line?.shell !== undefined && line.inner !== undefined;
}

/** A stdio server itself, without our wrapper. A `wrap --url` line has no other command, and stays as it is. */
export function unwrapped(launch: StdioLaunch): StdioLaunch {
  const [command, ...args] = wrapLineOf(launch)?.inner ?? [];
  return command === undefined ? launch : unwrapped({ ...launch, command, args });
}

/**
 * The server behind a launch, local or remote, without our wrapper. A probe uses this, so that it leaves no trace as an
 * instance. A header whose variable is not set is left out.
 */
export function serverBehind(launch: Launch): Launch {
  if (launch.transport !== 'stdio') return launch;
  const inner = unwrapped(launch);
  const remote = wrapLineOf(inner)?.remote;
  if (!remote) return inner;
  const { env, inherited, cwd } = inner;
  const headers = Object.entries(remote.headerEnv).flatMap(([header, variable]) => {
    const value = env[variable] ?? inherited[variable];
    return value ? [[header, value] as const] : [];
  });
  const headerCommand =
    remote.headerCommand === undefined ? undefined : { script: remote.headerCommand, env, inherited, cwd };
  return { transport: 'http', url: remote.url, headers: Object.fromEntries(headers), headerCommand };
}
