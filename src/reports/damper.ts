import { findingKey, type Notice } from './notices.js';

/** Room for a finding to be raised and cleared twice. */
const BURST = 4;
const WINDOW_MS = 60_000;

type Subject = { passed: number; last: Notice; held?: Notice; readonly timer: NodeJS.Timeout };

function subjectOf(notice: Notice): string {
  return notice.type === 'event' ? `${notice.serverId}\0${notice.kind}` : findingKey(notice);
}

/** Lets a few notices a minute through for each finding or kind of event. Where a flapping one ends up is always told. */
export class Damper {
  readonly #pass: (notice: Notice) => void;
  readonly #subjects = new Map<string, Subject>();

  constructor(pass: (notice: Notice) => void) {
    this.#pass = pass;
  }

  offer(notice: Notice): void {
    const key = subjectOf(notice);
    const subject = this.#subjects.get(key) ?? {
      passed: 0,
      last: notice,
      timer: setTimeout(() => this.#release(key), WINDOW_MS).unref(),
    };
    this.#subjects.set(key, subject);
    if (subject.passed >= BURST) {
      subject.held = notice;
      return;
    }
    subject.passed += 1;
    subject.last = notice;
    this.#pass(notice);
  }

  #release(key: string): void {
    const { held, last } = this.#subjects.get(key) ?? {};
    this.#subjects.delete(key);
    if (held && (held.type === 'event' || held.type !== last?.type)) this.offer(held);
  }

  close(): void {
    for (const { timer } of this.#subjects.values()) clearTimeout(timer);
    this.#subjects.clear();
  }
}
