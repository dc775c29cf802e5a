import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';

/**
 * The shell reads this from a pipe, then one assignment whenever the groups change. However the wrapper dies, the
 * pipe closes and the shell sweeps up. The server sees the end of its stdin at the same moment. `adopt` finds the newest
 * descendants, where there is a /proc; `signal` forgets each number that names no group.
 */
const SCRIPT = `
signal() { left=; for group in $groups; do kill -s "$1" -- "-$group" && left="$left $group"; done; groups=$left; }
linger() { for second in "$@"; do [ -n "$groups" ] && sleep 1 && signal CONT; done; }
adopt() {
  for pid in "$@"; do
    case " $groups " in *" $pid "*) ;; *) groups="$groups $pid" ;; esac
    adopt $(cat /proc/"$pid"/task/*/children)
  done
}
sweep() { adopt $groups; signal CONT; linger 1; adopt $groups; signal TERM; linger 1 2; signal KILL; }
trap '' HUP INT TERM
trap sweep EXIT
`;

/** Ends the server's process groups if the wrapper is killed before it can. Claude Code allows it 500 ms. */
export class Watchdog {
  #pipe: Writable | undefined;
  #told: string | undefined;

  /** Also starts the shell, or another if it has been killed. */
  watch(groups: readonly number[]): void {
    this.#pipe ??= this.#start();
    const line = `groups='${groups.join(' ')}'\n`;
    if (line !== this.#told) this.#pipe?.write(line);
    this.#told = line;
  }

  #start(): Writable | undefined {
    const lost = (): void => {
      this.#pipe = undefined;
    };
    this.#told = undefined;
    try {
      const shell = spawn('/bin/sh', ['-s', 'mcptether-watchdog'], {
        // A session of its own, so that a signal to the agent's whole group does not take it too.
        detached: true,
        cwd: '/',
        env: { PATH: `/bin:/usr/bin:${process.env.PATH ?? '/sbin'}` },
        stdio: ['pipe', 'ignore', 'ignore'],
      });
      shell.on('error', lost).on('exit', lost);
      shell.stdin.on('error', () => {}).write(SCRIPT);
      return shell.stdin;
    } catch {
      return undefined;
    }
  }
}
