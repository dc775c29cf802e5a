import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';
import type { Host } from '../model/host.js';

/** What a child gets as its descriptors from 3 on. */
export type ExtraStdio = readonly (number | 'ignore')[];

/** The server's descriptor for the marker file. Shell scripts use those up to 9, and shells the few after them. */
const MARKER_FD = 30;

/**
 * A shell reads this script from a pipe, followed by a line that sets `groups` and `spawning` whenever they change.
 * However we die, the pipe closes and the shell runs `clean_up`. The server's stdin ends at the same moment, so it
 * gets a second to exit by itself.
 *
 * - `signal` signals each group, and forgets a number that names no group.
 * - `add_descendants` adds the pid of each descendant, since it may lead a group of its own.
 * - `add_marked` adds the group of each process that holds the marker file, which is the shell's descriptor 3. A server
 *   that is being spawned has its own group by then: the fork holds the pipe open until it runs the command.
 */
const SCRIPT = `
signal() { left=; for group in $groups; do kill -s "$1" -- "-$group" && left="$left $group"; done; groups=$left; }
wait_seconds() { for second in "$@"; do [ -n "$groups" ] && sleep 1 && signal CONT; done; }
add_descendants() {
  for pid in "$@"; do
    case " $groups " in *" $pid "*) ;; *) groups="$groups $pid" ;; esac
    add_descendants $(cat /proc/"$pid"/task/*/children || pgrep -P "$pid")
  done
}
add_marked() {
  for process in /proc/[0-9]*; do
    [ "$process/fd/${MARKER_FD}" -ef /proc/$$/fd/3 ] && read -r stat <"$process/stat" || continue
    set -- \${stat##*) }
    [ "$3" -gt 1 ] && groups="$groups $3"
  done
}
clean_up() {
  [ -n "$spawning" ] && add_marked
  add_descendants $groups; signal CONT; wait_seconds 1
  add_descendants $groups; signal TERM; wait_seconds 1 2
  signal KILL
}
trap '' HUP INT TERM
trap clean_up EXIT
`;

/**
 * A small shell that ends the process groups of our servers if we are killed first. No handler of ours runs after
 * SIGKILL, which Claude Code sends to a wrapper 500 ms after asking it to stop.
 */
export class Watchdog {
  readonly #host: Host;
  readonly #marker: number | undefined;
  #pipe: Writable | undefined;
  #lastLine: string | undefined;

  /**
   * A server's pid is known only after the spawn. If we are killed in between, the shell finds the server by the
   * `marker` file that it inherited, which comes from `ProcessControl.openMarkerFile`.
   */
  constructor(host: Host, marker?: number) {
    this.#host = host;
    this.#marker = marker;
  }

  /** Replaces the groups to end. */
  watch(groups: readonly number[]): void {
    this.#send(groups, false);
  }

  /** Also covers a server that is about to start, until the next `watch`. Returns the descriptors to start it with. */
  beforeSpawn(groups: readonly number[]): ExtraStdio {
    this.#send(groups, true);
    return this.#marker === undefined ? [] : [...Array<'ignore'>(MARKER_FD - 3).fill('ignore'), this.#marker];
  }

  /** Lets the shell exit without signalling anything. */
  close(): void {
    if (this.#pipe) this.watch([]);
    this.#pipe?.end();
    this.#pipe = undefined;
  }

  /** Starts the shell on first use, and again if it has been killed. */
  #send(groups: readonly number[], isSpawning: boolean): void {
    this.#pipe ??= this.#startShell();
    const line = `groups='${groups.join(' ')}' spawning=${isSpawning ? 'yes' : ''}\n`;
    if (line !== this.#lastLine) this.#pipe?.write(line);
    this.#lastLine = line;
  }

  /** A failure is ignored: the server works without a watchdog. */
  #startShell(): Writable | undefined {
    const forgetShell = (): void => {
      this.#pipe = undefined;
    };
    this.#lastLine = undefined;
    try {
      const shell = spawn('/bin/sh', ['-s', 'mcptether-watchdog'], {
        // A session of its own, so that Ctrl-C or a signal to our whole group does not end it with us.
        detached: true,
        cwd: '/',
        env: { PATH: `/bin:/usr/bin:${this.#host.env.PATH ?? '/sbin'}` },
        stdio: ['pipe', 'ignore', 'ignore', this.#marker ?? 'ignore'],
      });
      shell.on('error', forgetShell).on('exit', forgetShell);
      shell.stdin?.on('error', () => {}).write(SCRIPT);
      return shell.stdin ?? undefined;
    } catch {
      return undefined;
    }
  }
}
