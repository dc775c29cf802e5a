import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';

/**
 * Keeps the last line that it was sent, a list of group leaders. Its stdin ends when we do, even by SIGKILL, which no
 * handler of ours would see. It then ends those groups and whatever their leaders started.
 */
const SCRIPT = `
: mcptether probe guard
while read -r line; do leaders=$line; done
tree() { echo "$1"; for child in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do tree "$child"; done; }
for leader in $leaders; do targets="$targets -$leader $(tree "$leader")"; done
[ -n "$targets" ] || exit 0
for target in $targets; do kill -s TERM -- "$target"; done
sleep 1
for target in $targets; do kill -s KILL -- "$target"; done
`;

const leaders = new Set<number>();
let guard: Writable | undefined;

function startGuard(): Writable {
  // A session of its own, so that Ctrl-C or a closed terminal does not end it along with us.
  const child = spawn('/bin/sh', ['-c', SCRIPT], { cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  // A probe works without the guard; it only loses the clean-up after our own death.
  child.on('error', () => {});
  child.stdin.on('error', () => {});
  child.unref();
  return child.stdin;
}

/** Has a process group ended should we die first. Returns the call that lets go of it. */
export function guardGroup(leader: number): () => void {
  const tell = (): void => {
    guard ??= startGuard();
    guard.write(`${[...leaders].join(' ')}\n`);
  };
  leaders.add(leader);
  tell();
  return () => {
    if (!leaders.delete(leader)) return;
    tell();
    if (leaders.size > 0) return;
    guard?.end();
    guard = undefined;
  };
}
