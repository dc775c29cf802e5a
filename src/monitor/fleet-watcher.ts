import type { SnapshotFiles } from '../files/snapshots/followed-files.js';
import { type FileReading, type Fleet, type FleetFeed, judgeFleet } from '../model/fleet/fleet.js';

const POLL_INTERVAL_MS = 2000;

/** Changes when a file goes out of date, which it does without being touched. */
function standingOf(fleet: Fleet): string {
  return JSON.stringify(fleet.flat().map(({ file, state, fault }) => [file, state, fault?.brief]));
}

/** Follows snapshot files for as long as anything subscribes. */
export class FleetWatcher implements FleetFeed {
  readonly #files: SnapshotFiles;
  readonly #judge: (readings: readonly FileReading[]) => Fleet;
  readonly #listeners = new Set<() => void>();
  #readings: readonly FileReading[];
  #fleet: Fleet;
  #timer: NodeJS.Timeout | undefined;

  constructor(files: SnapshotFiles, now: () => number, maxAgeMs?: number) {
    this.#files = files;
    this.#judge = (readings) => judgeFleet(readings, now(), maxAgeMs);
    this.#readings = files.read();
    this.#fleet = this.#judge(this.#readings);
  }

  readonly fleet = (): Fleet => this.#fleet;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    this.#timer ??= setInterval(() => this.poll(), POLL_INTERVAL_MS);
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size > 0) return;
      clearInterval(this.#timer);
      this.#timer = undefined;
    };
  };

  poll(): void {
    const readings = this.#files.read();
    const fleet = this.#judge(readings);
    const sameFiles =
      readings.length === this.#readings.length && readings.every((one, index) => one === this.#readings[index]);
    if (sameFiles && standingOf(fleet) === standingOf(this.#fleet)) return;
    this.#readings = readings;
    this.#fleet = fleet;
    for (const listener of this.#listeners) listener();
  }
}
