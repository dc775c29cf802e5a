// Claude Code's lock: a folder `<file>.lock` beside the name as given, links unresolved, and abandoned after 10 s.
import { mkdirSync, rmdirSync, statSync, utimesSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../../model/text.js';

const STALE_MS = 10_000;
const PATIENCE_MS = 30_000;
const POLL_MS = 15;

function release(lock: string): void {
  try {
    rmdirSync(lock);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

function take(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  // The file system stamps a lock by the real clock, whatever clock the host was given.
  const held = statSync(lock, { throwIfNoEntry: false });
  if (held && Date.now() - held.mtimeMs > STALE_MS) release(lock);
  return false;
}

/** Runs `work` while holding the lock of each file. It must not take long: the other side waits meanwhile. */
export async function withLocks<Result>(files: readonly string[], work: () => Result): Promise<Result> {
  const held: string[] = [];
  try {
    for (const file of files) {
      const lock = `${file}.lock`;
      for (let waited = 0; !take(lock); waited += POLL_MS) {
        if (waited > PATIENCE_MS) throw new Error(`another program keeps ${file} locked`);
        await delay(POLL_MS);
        for (const own of held) utimesSync(own, new Date(), new Date());
      }
      held.push(lock);
    }
    return work();
  } finally {
    for (const lock of held.toReversed()) release(lock);
  }
}
