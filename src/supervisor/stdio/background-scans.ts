import { setTimeout as delay } from 'node:timers/promises';
import { systemClock } from '../clock.js';

/** The least time between two scans, however busy the server is. */
const MIN_GAP = 250;
/** A server counts as busy for this long after a message, and a quiet one is scanned this often. */
const QUIET_INTERVAL = 10_000;

/** Paces the scans of a server's process tree where each runs `ps`. One runs at a time, and none holds up a message. */
export class BackgroundScans {
  readonly #scan: () => Promise<void>;
  #activeAt = Number.NEGATIVE_INFINITY;
  #scannedAt = Number.NEGATIVE_INFINITY;
  #isRunning = false;
  #isWanted = false;

  constructor(scan: () => Promise<void>) {
    this.#scan = scan;
  }

  /** A message may make the server start a process, at once or some seconds later. */
  noteTraffic(): void {
    this.#activeAt = systemClock.now();
  }

  request(): void {
    const now = systemClock.now();
    this.#isWanted ||= now - this.#activeAt < QUIET_INTERVAL || now - this.#scannedAt >= QUIET_INTERVAL;
    if (!this.#isRunning) void this.#run();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#isWanted) {
      this.#isWanted = false;
      this.#scannedAt = systemClock.now();
      // Starting `ps` fails when the user is out of processes. The server must go on, and the next scan tries again.
      await this.#scan().catch(() => undefined);
      await delay(MIN_GAP, undefined, { ref: false });
    }
    this.#isRunning = false;
  }
}
