import type { Environment } from './host.js';
import { startsMcptether } from './own-program.js';

/** How to reach a server, with every variable expanded. Holds secrets: it never enters a snapshot or a journal. */
export type Launch = StdioLaunch | RemoteLaunch;

export type StdioLaunch = {
  readonly transport: 'stdio';
  readonly command: string;
  readonly args: readonly string[];
  /** The entry's own variables. They are laid over `inherited`. */
  readonly env: Readonly<Record<string, string>>;
  /** What this client passes on from its own environment. */
  readonly inherited: Environment;
  readonly cwd: string;
};

export type RemoteLaunch = {
  readonly transport: 'http' | 'sse';
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
};

export type WrapLine = {
  /** The words that start mcptether: `mcptether`, `node …/cli.js`, `npx -y mcptether`. */
  readonly launcher: readonly string[];
  readonly name: string;
  readonly flags: readonly string[];
  /** The server's own command and arguments. */
  readonly inner: readonly string[];
};

/** Splits `… wrap [flags] -- COMMAND…`, however mcptether itself is started. A relative path to it is taken from `cwd`. */
export function splitWrapLine(words: readonly string[], cwd?: string): Omit<WrapLine, 'name'> | undefined {
  const start = words.indexOf('wrap');
  const end = words.indexOf('--', start);
  if (start < 1 || end < 0 || end === words.length - 1) return undefined;
  const launcher = words.slice(0, start);
  if (!startsMcptether(launcher, cwd)) return undefined;
  return { launcher, flags: words.slice(start + 1, end), inner: words.slice(end + 1) };
}

/** Only a line with its `--name` can start. */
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

/** Whether a `command` has its arguments in it too, as opposed to being a path with a space. */
export function isWholeLine(command: string): boolean {
  return /^[^/\s]+\s|\s-/.test(command);
}

/** The server itself, without our wrapper. A probe starts this, so that it leaves no trace as an instance. */
export function unwrapped(launch: StdioLaunch): StdioLaunch {
  const [command, ...args] = wrapLineOf(launch)?.inner ?? [];
  return command === undefined ? launch : unwrapped({ ...launch, command, args });
}
