import type { SnapshotFiles } from '../files/snapshots/followed-files.js';
import { type FileReading, type Fleet, type FleetFeed, judgeFleet } from '../model/fleet/fleet.js';

const POLL_INTERVAL_MS = 2000;
/** A reading that lasts this long has hung. */
const STALL_MS = 10_000;

function stalled(reading: FileReading): FileReading {
  return {
    ...reading,
    problem: `${reading.file} was not read again: reading the snapshots has hung for over ${STALL_MS / 1000} s.`,
    fix: 'Check the network folder that holds them. The screen catches up when it answers.',
  };
}

/** Changes when a file goes out of date, which it does without being touched. */
function standingOf(fleet: Fleet): string {
  return JSON.stringify(fleet.flat().map(({ file, state, fault }) => [file, state, fault?.brief]));
}

/** Follows snapshot files for as long as anything subscribes. */
export class FleetWatcher implements FleetFeed {
  readonly #files: Pick<SnapshotFiles, 'read'>;
  readonly #judge: (readings: readonly FileReading[]) => Fleet;
  readonly #listeners = new Set<() => void>();
  #readings: readonly FileReading[] = [];
  #fleet: Fleet = [];
  #timer: NodeJS.Timeout | undefined;
  #poll: Promise<void> | undefined;

  /** It has no files until the first `poll` has ended. */
  constructor(files: Pick<SnapshotFiles, 'read'>, now: () => number, maxAgeMs?: number) {
    this.#files = files;
    this.#judge = (readings) => judgeFleet(readings, now(), maxAgeMs);
  }

  readonly fleet = (): Fleet => this.#fleet;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    this.#timer ??= setInterval(() => void this.poll(), POLL_INTERVAL_MS);
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size > 0) return;
      clearInterval(this.#timer);
      this.#timer = undefined;
    };
  };

  /** Resolves once no file is being read, which on a folder that hangs may be never. */
  async idle(): Promise<void> {
    await this.#poll;
  }

  /** Joins a poll that is under way. */
  poll(): Promise<void> {
    return (this.#poll ??= this.#read().finally(() => (this.#poll = undefined)));
  }

  async #read(): Promise<void> {
    const stall = setTimeout(() => this.#show(this.#readings.map(stalled)), STALL_MS);
    this.#show(await this.#files.read().finally(() => clearTimeout(stall)));
  }

  #show(readings: readonly FileReading[]): void {
    const fleet = this.#judge(readings);
    const sameFiles =
      readings.length === this.#readings.length && readings.every((one, index) => one === this.#readings[index]);
    if (sameFiles && standingOf(fleet) === standingOf(this.#fleet)) return;
    this.#readings = readings;
    this.#fleet = fleet;
    for (const listener of this.#listeners) listener();
  }
}
