// Keeps what was read from a set of files until one of them changes.
import { setTimeout as delay } from 'node:timers/promises';
import type { Files } from '../../files/files.js';
import { ExpiringMap } from '../../model/expiring-map.js';

/** How long a poll of a live monitor waits for a reading. */
const WAIT_MS = 500;

type CachedReading<Reading> = {
  readonly stamps: Map<string, string>;
  /** While changed files are read, this is the reading before it. */
  latest?: Reading;
  ready?: Promise<unknown>;
};

export class ReadingCache<Reading> {
  readonly #readings = new ExpiringMap<string, CachedReading<Reading>>();
  #lateArrival = false;

  /** `filesOf` gives the files that a reading turned out to depend on. */
  constructor(
    private readonly files: Files,
    private readonly isLive: boolean,
    private readonly filesOf: (reading: Reading) => readonly string[],
  ) {}

  /** Whether a reading that a poll did not wait for has come in since the last call. */
  takeLateArrival(): boolean {
    const arrived = this.#lateArrival;
    this.#lateArrival = false;
    return arrived;
  }

  /** Undefined while the first reading is still under way. `known` are files that it is sure to depend on. */
  async get(
    key: string,
    known: readonly string[],
    load: () => Promise<() => Promise<Reading>>,
  ): Promise<Reading | undefined> {
    let cached = this.#readings.get(key);
    // Asking for every stamp also keeps each file watched.
    if (!cached || [...cached.stamps].filter(([file, stamp]) => this.files.stamp(file) !== stamp).length > 0) {
      cached = { stamps: new Map(known.map((file) => [file, this.files.stamp(file)])), latest: cached?.latest };
      cached.ready = this.#fill(cached, load);
      this.#readings.set(key, cached);
    }
    await cached.ready?.catch((error: unknown) => {
      // The failure is ours and not the file's, so the next poll tries again.
      this.#readings.delete(key);
      throw error;
    });
    return cached.latest;
  }

  /** Resolves once the reading is in or, in a live monitor, once a poll has waited long enough. */
  async #fill(cached: CachedReading<Reading>, load: () => Promise<() => Promise<Reading>>): Promise<void> {
    const read = await load();
    let late = false;
    const done = read().then((reading) => {
      cached.latest = reading;
      for (const file of this.filesOf(reading))
        if (!cached.stamps.has(file)) cached.stamps.set(file, this.files.stamp(file));
      this.#lateArrival ||= late;
    });
    await (this.isLive ? Promise.race([done, delay(WAIT_MS, undefined, { ref: false })]) : done);
    late = true;
  }
}
