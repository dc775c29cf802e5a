import { findingKey, type Notice } from './notices.js';

/** Enough for a finding to be raised and cleared twice. */
const MAX_PER_WINDOW = 4;
const WINDOW_MS = 60_000;

type ThrottleWindow = { passed: number; last: Notice; held?: Notice; readonly timer: NodeJS.Timeout };

function throttleKey(notice: Notice): string {
  return notice.type === 'event' ? `${notice.serverId}\0${notice.kind}` : findingKey(notice);
}

/**
 * Lets a few notices a minute through for each finding or kind of event.
 * The last one held back is passed on when the minute ends, so the final state of a flapping finding is never lost.
 */
export class NoticeThrottle {
  readonly #pass: (notice: Notice) => void;
  readonly #windows = new Map<string, ThrottleWindow>();

  constructor(pass: (notice: Notice) => void) {
    this.#pass = pass;
  }

  offer(notice: Notice): void {
    const key = throttleKey(notice);
    const window = this.#windows.get(key) ?? {
      passed: 0,
      last: notice,
      timer: setTimeout(() => this.#endWindow(key), WINDOW_MS).unref(),
    };
    this.#windows.set(key, window);
    if (window.passed >= MAX_PER_WINDOW) {
      window.held = notice;
      return;
    }
    window.passed += 1;
    window.last = notice;
    this.#pass(notice);
  }

  #endWindow(key: string): void {
    const { held, last } = this.#windows.get(key) ?? {};
    this.#windows.delete(key);
    if (held && (held.type === 'event' || held.type !== last?.type)) this.offer(held);
  }

  close(): void {
    for (const { timer } of this.#windows.values()) clearTimeout(timer);
    this.#windows.clear();
  }
}
