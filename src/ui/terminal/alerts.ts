// The bell and the window title, so that tmux flags a window that nobody is looking at.
import { RULES } from '../../model/rules.js';
import type { Finding, Snapshot } from '../../model/snapshot.js';
import { oneLine } from '../../model/text.js';
import { MINUTE_MS } from '../../model/time.js';

const SAVE_TITLE = '\x1b[22;2t';
/** A terminal with no stack of titles shows its default for an empty one. */
const RESTORE_TITLE = '\x1b]2;\x1b\\\x1b[23;2t';
/** The first checks end within this time. What they uncover was already wrong when we started. */
const STARTUP_MS = 30_000;

/** Tells one error from another. The message is left out, since it may hold a count or an age. */
const identity = ({ rule, serverId, server, file }: Finding): string => `${rule} ${serverId ?? server ?? file}`;

const errorsOf = ({ findings }: Snapshot): Finding[] => findings.filter(({ severity }) => severity === 'error');

export class Alerts {
  private readonly startedAt: number;
  private readonly rungAt = new Map<string, number>();
  /** The servers whose tools, or whose state, we have not learned since the start. */
  private toolsUnknown: ReadonlySet<string | null>;
  private stateUnknown: ReadonlySet<string | null>;
  private known: ReadonlySet<string>;
  private raised: readonly Finding[] = [];
  private stale = false;
  private title?: string;

  constructor(
    first: Snapshot,
    private readonly now: () => number,
    private readonly write: (text: string) => void,
  ) {
    this.startedAt = now();
    this.known = new Set(errorsOf(first).map(identity));
    this.toolsUnknown = this.stateUnknown = new Set(first.servers.map(({ id }) => id));
    this.dropChecked(first);
  }

  update(snapshot: Snapshot): void {
    const now = this.now();
    const errors = errorsOf(snapshot);
    const current = new Set(errors.map(identity));
    const fresh = errors.filter((error) => !this.known.has(identity(error)) && !this.predatesStartup(error));
    this.known = current;
    this.dropChecked(snapshot);
    this.raised = [...fresh, ...this.raised.filter((error) => current.has(identity(error)))];

    // An error that comes and goes, as with a file that is being rewritten, rings once a minute.
    for (const [id, at] of this.rungAt) if (now - at >= MINUTE_MS) this.rungAt.delete(id);
    const unrung = fresh.map(identity).filter((id) => !this.rungAt.has(id));
    for (const id of unrung) this.rungAt.set(id, now);

    const wentStale = snapshot.stale !== undefined && !this.stale;
    this.stale = snapshot.stale !== undefined;

    const [latest, ...others] = this.raised;
    const subject = this.stale
      ? 'monitor failing'
      : latest && [latest.server, latest.rule, others.length > 0 && `+${others.length}`].filter(Boolean).join(' ');
    this.setTitle(subject && oneLine(`✖ mcptether: ${subject}`, 100));
    if (unrung.length > 0 || wentStale) this.write('\x07');
  }

  /** Gives the title back. The next update takes it again if an error still stands. */
  release(): void {
    this.setTitle(undefined);
  }

  private setTitle(title: string | undefined): void {
    if (title === this.title) return;
    this.write(
      title === undefined ? RESTORE_TITLE : `${this.title === undefined ? SAVE_TITLE : ''}\x1b]2;${title}\x1b\\`,
    );
    this.title = title;
  }

  private predatesStartup({ rule, serverId }: Finding): boolean {
    if (this.now() - this.startedAt >= STARTUP_MS) return false;
    const { step } = RULES[rule];
    return step === 4 ? this.stateUnknown.has(serverId) : step > 2 && this.toolsUnknown.has(serverId);
  }

  private dropChecked({ servers }: Snapshot): void {
    const waiting = servers.filter(({ probe }) => probe.state === 'pending' || probe.state === 'running');
    const unknown = servers.filter(({ state }) => state === 'unknown');
    this.toolsUnknown = new Set(waiting.map(({ id }) => id).filter((id) => this.toolsUnknown.has(id)));
    this.stateUnknown = new Set(unknown.map(({ id }) => id).filter((id) => this.stateUnknown.has(id)));
  }
}
