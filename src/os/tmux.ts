// Finds the tmux pane that a process runs in. `$TMUX_PANE` would say, but another process's environment is never read.
import { execFile } from 'node:child_process';
import type { Environment } from '../model/host.js';
import { toolPath } from '../model/paths.js';
import type { ProcessRow } from '../model/process.js';

/** A tmux server that is stopped or busy must not hold up the monitor. */
const TIMEOUT_MS = 1000;
/** A window that tmux names by itself is called after its program, like many others, so its number says more. */
const PANE_FORMAT =
  '#{pid} #{pane_pid} #{pane_index} #{session_name}:#{?automatic-rename,#{window_index},#{window_name}}';

export type TmuxPane = {
  /** The process that tmux started in the pane, usually a shell. */
  readonly pid: number;
  /** As tmux writes a target: `session:window`. */
  readonly window: string;
  readonly index: number;
};

/** On Linux it calls itself `tmux: server`. Among a process's ancestors, anything called tmux is the server. */
export function isTmuxServer({ name }: ProcessRow): boolean {
  return /^tmux(?::|$)/.test(name);
}

/** The flags that reach this server. It keeps the command line of the client that started it. */
export function socketFlags({ pid, argv }: Pick<ProcessRow, 'pid' | 'argv'>, env: Environment): string[] {
  const [, ourSocket, ourServerPid] = /^(.+),(\d+),-?\d+$/.exec(env.TMUX ?? '') ?? [];
  if (ourSocket && Number(ourServerPid) === pid) return ['-S', ourSocket];
  let name = 'default';
  const words = argv.slice(1);
  for (let word = words.shift(); word?.startsWith('-'); word = words.shift()) {
    // Of tmux's own flags these take a value, attached or as the next word.
    const [, flag, attached] = /^-[^cfLST]*([cfLST])(.*)$/.exec(word) ?? [];
    const value = flag && (attached || words.shift());
    if (value && flag === 'S') return ['-S', value];
    if (value && flag === 'L') name = value;
  }
  return ['-L', name];
}

/** Empty if tmux is not on the PATH, cannot be reached or does not answer in time. */
export function listPanes(server: ProcessRow, env: Environment): Promise<TmuxPane[]> {
  const options = {
    env: { PATH: toolPath(env), TMUX_TMPDIR: env.TMUX_TMPDIR },
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  } as const;
  const args = ['-u', ...socketFlags(server, env), 'list-panes', '-a', '-F', PANE_FORMAT];
  return new Promise((resolve) => {
    execFile('tmux', args, options, (_error, stdout) => resolve(parsePanes(stdout, server.pid)));
  });
}

function parsePanes(output: string, serverPid: number): TmuxPane[] {
  return output.split('\n').flatMap((line) => {
    const [, server, pid, index, window] = /^(\d+) (\d+) (\d+) (.+)$/.exec(line) ?? [];
    return window && Number(server) === serverPid ? { pid: Number(pid), index: Number(index), window } : [];
  });
}
