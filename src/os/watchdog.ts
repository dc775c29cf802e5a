import { spawn } from 'node:child_process';
import { constants, openSync, readlinkSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';

export type ExtraStdio = readonly (number | 'ignore')[];

/** Where the server holds the marker. Shell scripts use the descriptors up to 9, and shells the few after them. */
const MARKER_FD = 30;

/**
 * The shell reads this from a pipe, then one assignment whenever the groups change. However the wrapper dies, the
 * pipe closes and the shell sweeps up. The server sees the end of its stdin at the same moment. `adopt` finds the newest
 * descendants, where there is a /proc; `signal` forgets each number that names no group. `unnamed` adds the
 * group of each process that holds the marker, which the shell has as its descriptor 3. The pipe cannot close before a
 * forked server has a group of its own, since the fork holds the pipe open until it runs the command.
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
unnamed() {
  for process in /proc/[0-9]*; do
    [ "$process/fd/${MARKER_FD}" -ef /proc/$$/fd/3 ] && read -r stat <"$process/stat" || continue
    set -- \${stat##*) }
    [ "$3" -gt 1 ] && groups="$groups $3"
  done
}
sweep() { [ -n "$spawning" ] && unnamed; adopt $groups; signal CONT; linger 1; adopt $groups; signal TERM; linger 1 2; signal KILL; }
trap '' HUP INT TERM
trap sweep EXIT
`;

/**
 * An empty, deleted file, which a process can only hold by inheriting it from us. A server's pid is known only after it
 * has started, so if the wrapper is killed in between, this is how the watchdog finds it. That takes a /proc whose
 * pids are the ones that we signal.
 */
function openMarker(): number | undefined {
  for (const folder of ['/dev/shm', tmpdir()]) {
    try {
      if (readlinkSync('/proc/self') !== String(process.pid)) return undefined;
      const path = join(folder, `mcptether-${process.pid}-${Math.random().toString(36).slice(2)}`);
      const marker = openSync(path, constants.O_RDONLY | constants.O_CREAT | constants.O_EXCL, 0);
      unlinkSync(path);
      return marker;
    } catch {
      // No /proc, or this folder cannot be written.
    }
  }
  return undefined;
}

/** Ends the server's process groups if the wrapper is killed before it can. Claude Code allows it 500 ms. */
export class Watchdog {
  readonly #marker = openMarker();
  #pipe: Writable | undefined;
  #told: string | undefined;

  watch(groups: readonly number[]): void {
    this.#tell(groups, false);
  }

  /** Covers a server that is about to start, until the next `watch`. Returns the descriptors to start it with. */
  beforeSpawn(groups: readonly number[]): ExtraStdio {
    this.#tell(groups, true);
    return this.#marker === undefined ? [] : [...Array<'ignore'>(MARKER_FD - 3).fill('ignore'), this.#marker];
  }

  /** Also starts the shell, or another if it has been killed. */
  #tell(groups: readonly number[], isSpawning: boolean): void {
    this.#pipe ??= this.#start();
    const line = `groups='${groups.join(' ')}' spawning=${isSpawning ? 'yes' : ''}\n`;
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
        stdio: ['pipe', 'ignore', 'ignore', this.#marker ?? 'ignore'],
      });
      shell.on('error', lost).on('exit', lost);
      shell.stdin?.on('error', () => {}).write(SCRIPT);
      return shell.stdin ?? undefined;
    } catch {
      return undefined;
    }
  }
}
