// What a command gets from its process. Commands pass it on, so that the other layers need no globals.
import { homedir, hostname } from 'node:os';
import { realPath } from '../files/folders.js';
import type { Host } from '../model/host.js';
import type { Installation } from '../repair/launcher.js';
import type { FailureHandler } from './failure.js';
import { CommandOutput } from './shared/output.js';
import { stopSignal } from './shared/signals.js';

export type CommandContext = {
  /** The positional arguments after the command's name. */
  readonly args: readonly string[];
  /** The words after `--`, for a command that takes a server that way. */
  readonly serverCommand?: readonly string[];
  readonly host: Host;
  readonly installation: Installation;
  readonly output: CommandOutput;
  /** For a command that runs until it is stopped. The controller aborts on a signal, and on an uncaught error. */
  readonly listenForStop: () => AbortController;
};

export function createContext(args: readonly string[], failures: FailureHandler): CommandContext {
  const env = { ...process.env };
  return {
    args,
    host: {
      name: hostname(),
      home: realPath(homedir()),
      cwd: process.cwd(),
      env,
      platform: process.platform,
      root: '/',
      now: Date.now,
    },
    installation: { node: process.execPath, cli: realPath(process.argv[1] ?? '') },
    output: new CommandOutput(process, env),
    listenForStop() {
      const stop = stopSignal();
      failures.onFailure(() => stop.abort());
      return stop;
    },
  };
}
