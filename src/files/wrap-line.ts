// Reads a command line that runs a server under `mcptether wrap`.
import type { StdioLaunch } from '../model/launch.js';
import { startsMcptether } from './own-program.js';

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

/** The server itself, without our wrapper. A probe starts this, so that it leaves no trace as an instance. */
export function unwrapped(launch: StdioLaunch): StdioLaunch {
  const [command, ...args] = wrapLineOf(launch)?.inner ?? [];
  return command === undefined ? launch : unwrapped({ ...launch, command, args });
}
