// The lock that Claude Code takes on its config, so that we and it exclude each other. It is a folder `<file>.lock`
// beside the path as given (links are not resolved), and counts as stale after 10 s.
import { mkdirSync, rmdirSync, statSync, utimesSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../../model/text.js';

const STALE_MS = 10_000;
const MAX_WAIT_MS = 30_000;
const POLL_MS = 15;

function release(lock: string): void {
  try {
    rmdirSync(lock);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

function tryAcquire(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  // Not `host.now`: the file system stamps the lock with the real time.
  const held = statSync(lock, { throwIfNoEntry: false });
  if (held && Date.now() - held.mtimeMs > STALE_MS) release(lock);
  return false;
}

/** Runs `work` while holding the lock of each file. It must be quick, since Claude Code waits meanwhile. */
export async function withLocks<Result>(files: readonly string[], work: () => Result): Promise<Result> {
  const held: string[] = [];
  try {
    for (const file of files) {
      const lock = `${file}.lock`;
      for (let waited = 0; !tryAcquire(lock); waited += POLL_MS) {
        if (waited > MAX_WAIT_MS) throw new Error(`another program keeps ${file} locked`);
        await delay(POLL_MS);
        // Keep the locks that we already hold from going stale.
        for (const own of held) utimesSync(own, new Date(), new Date());
      }
      held.push(lock);
    }
    return work();
  } finally {
    for (const lock of held.toReversed()) release(lock);
  }
}
