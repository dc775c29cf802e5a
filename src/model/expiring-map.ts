import { DAY_MS } from './time.js';

/**
 * A cache for a process that stays open for weeks, while projects and sessions come and go. An entry is kept for at
 * least a day after it was last read or written. Older ones are dropped together, as the map goes on being used.
 */
export class ExpiringMap<Key, Value> {
  #recent = new Map<Key, Value>();
  #older = new Map<Key, Value>();
  #recentSince = performance.now();

  get(key: Key): Value | undefined {
    const value = this.#recent.get(key) ?? this.#older.get(key);
    if (value !== undefined) this.set(key, value);
    return value;
  }

  set(key: Key, value: Value): void {
    const now = performance.now();
    if (now - this.#recentSince >= DAY_MS) {
      this.#older = this.#recent;
      this.#recent = new Map();
      this.#recentSince = now;
    }
    this.#older.delete(key);
    this.#recent.set(key, value);
  }

  delete(key: Key): void {
    this.#recent.delete(key);
    this.#older.delete(key);
  }
}
