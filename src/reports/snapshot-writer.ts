// Keeps the file of `watch --snapshot` current.
import { checkReplaceable, replaceSnapshot, whyUnwritable } from '../files/snapshots/replace.js';
import type { Feed } from '../model/actions.js';
import { codeOf } from '../model/text.js';

/** The file is written this often even if nothing changes, so that its age shows whether `watch` still runs. */
const INTERVAL_SECONDS = 10;
/** A burst of changes makes one write. */
const CHANGE_DELAY_MS = 1000;

type SnapshotWriterOptions = {
  readonly file: string;
  readonly feed: Feed;
  readonly now: () => number;
  /** Hears of a write that fails, once for each cause until one works again. */
  readonly onFailure: (message: string) => void;
};

export class SnapshotWriter {
  readonly #options: SnapshotWriterOptions;
  #unsubscribe: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  /** The write under way. The next starts only after it, so that an older snapshot never lands on a newer one. */
  #writing: Promise<void> | undefined;
  #hasChanged = false;
  #failure: string | undefined;

  constructor(options: SnapshotWriterOptions) {
    this.#options = options;
  }

  /** Writes the first snapshot, and rejects if it cannot. Later writes that fail are reported and tried again. */
  async start(): Promise<void> {
    const { file, feed } = this.#options;
    const first = feed.snapshot();
    try {
      await checkReplaceable(file);
      await this.#write();
    } catch (error) {
      throw new Error(this.#describe(error), { cause: error });
    }
    this.#hasChanged = feed.snapshot() !== first;
    this.#unsubscribe = feed.subscribe(() => {
      if (this.#hasChanged) return;
      this.#hasChanged = true;
      if (!this.#writing) this.#schedule();
    });
    this.#schedule();
  }

  /** Writes a last snapshot, which says that nothing keeps it current any more. */
  async close(): Promise<void> {
    if (!this.#unsubscribe) return;
    this.#unsubscribe();
    this.#unsubscribe = undefined;
    clearTimeout(this.#timer);
    await this.#writing;
    await this.#tryWrite({ ended: true });
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    const update = async (): Promise<void> => {
      this.#hasChanged = false;
      await this.#tryWrite();
      this.#writing = undefined;
      if (this.#unsubscribe) this.#schedule();
    };
    const delay = this.#hasChanged ? CHANGE_DELAY_MS : INTERVAL_SECONDS * 1000;
    this.#timer = setTimeout(() => (this.#writing = update()), delay);
  }

  async #tryWrite(last?: { readonly ended: true }): Promise<void> {
    try {
      await this.#write(last);
      this.#failure = undefined;
    } catch (error) {
      // The cause, not the message, which may name a temporary file that differs each time.
      const cause = codeOf(error) ?? 'unknown';
      if (cause !== this.#failure) this.#options.onFailure(this.#describe(error));
      this.#failure = cause;
    }
  }

  #write(last?: { readonly ended: true }): Promise<void> {
    const { file, feed, now } = this.#options;
    const takenAt = new Date(now()).toISOString();
    return replaceSnapshot(file, {
      ...feed.snapshot(),
      takenAt,
      watch: { intervalSeconds: INTERVAL_SECONDS, ...last },
    });
  }

  #describe(error: unknown): string {
    return `cannot write the snapshot ${this.#options.file}: ${whyUnwritable(error)}.`;
  }
}
