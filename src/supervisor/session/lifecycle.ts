import type { Cause } from '../../model/cause.js';
import type { WrapperStatus } from '../../model/journal.js';
import { oneLine } from '../../model/text.js';
import type { StopMode, UpstreamExit } from '../upstream.js';
import type { Cancel, SessionLimits, SessionPorts } from './ports.js';
import type { ReplayResult } from './replay.js';
import { type Death, describeExit, formatDuration } from './error-messages.js';

const FIRST_BACKOFF = 250;
/** A server that served for this long was not in a crash loop, even if nobody called it. */
const STABLE_AFTER = 60_000;
/** Exits that say nothing more specific than that the server did not like its first request. */
const PLAIN_EXITS: ReadonlySet<Death['reason']> = new Set<Cause>(['crashed', 'exited', 'protocol', 'unknown']);
const CLIENT_LEFT: Death = { reason: 'exited', description: 'stopped when the client closed the connection' };

type LifecyclePhase =
  /** Traffic passes. The process has yet to answer anything unless `isProven`. */
  | { readonly kind: 'open' }
  | { readonly kind: 'replaying' }
  /** The process is on its way out. `death` is set when that is our doing. */
  | { readonly kind: 'ending'; readonly death?: Death }
  | { readonly kind: 'down'; readonly until: number };

export type EndKind = 'discover' | 'start-failed' | 'ended';

type LifecycleHooks = {
  startUpstream(): void;
  /** Begins the replay, if there is a handshake to replay. */
  replay(done: (result: ReplayResult) => void): Cancel | undefined;
  opened(): void;
  serving(): void;
  /** Nothing more may be written to this process. */
  interrupted(): void;
  ended(death: Death, ending: EndKind): void;
  /** The process was first asked `server/discover`, and there has been no handshake since. */
  wasSentDiscover(): boolean;
};

/** One server process after another: starting, replaying, stopping and backing off. */
export class Lifecycle {
  phase: LifecyclePhase = { kind: 'open' };
  /** The current process has been in service. */
  hasServed = false;
  hasEverServed = false;
  isClosed = false;
  failedStarts = 0;
  lastDeath: Death | undefined;
  readonly #ports: SessionPorts;
  readonly #limits: SessionLimits;
  readonly #hooks: LifecycleHooks;
  readonly #restarts: Record<string, number> = {};
  /** Ends since the last successful call. */
  #backoffStep = 0;
  #servingAt = 0;
  #awaySince: number | undefined;
  #phaseCleanup: (Cancel | undefined)[] = [];

  constructor(ports: SessionPorts, limits: SessionLimits, hooks: LifecycleHooks) {
    this.#ports = ports;
    this.#limits = limits;
    this.#hooks = hooks;
  }

  get isWritable(): boolean {
    return this.phase.kind === 'open' || this.phase.kind === 'replaying';
  }

  get summary(): Pick<WrapperStatus, 'restarts' | 'restartsByCause' | 'failedStarts'> {
    const restarts = Object.values(this.#restarts).reduce((sum, count) => sum + count, 0);
    return { restarts, restartsByCause: { ...this.#restarts }, failedStarts: this.failedStarts };
  }

  /** `after` is why the last process ended, when this start counts as a restart. */
  start(after?: Death): void {
    if (after) this.#restarts[after.reason] = (this.#restarts[after.reason] ?? 0) + 1;
    this.hasServed = false;
    this.#enter({ kind: 'replaying' });
    this.#hooks.startUpstream();
    const replay = this.#hooks.replay((result) => this.#replayed(result));
    if (!replay) return this.#open();
    const { startTimeout } = this.#limits;
    const tooSlow: Death = {
      reason: 'startup-timeout',
      description: `no handshake within ${formatDuration(startTimeout)}`,
      remedy: 'Find what it waits for at start, or raise --start-timeout.',
    };
    const timeout =
      startTimeout > 0 ? this.#ports.clock.after(startTimeout, () => this.stop(tooSlow, 'immediate')) : undefined;
    this.#phaseCleanup = [replay, timeout];
  }

  /** The process has answered the client, or the replay. */
  markServing(note?: string): void {
    const now = this.#ports.clock.now();
    this.hasServed = true;
    this.hasEverServed = true;
    this.failedStarts = 0;
    this.#servingAt = now;
    if (this.#awaySince !== undefined) {
      const suffix = note ? `; ${oneLine(this.#ports.mask(note), 120)}` : '';
      this.#ports.report({ kind: 'restarted', message: `back in ${formatDuration(now - this.#awaySince)}${suffix}` });
    }
    this.#awaySince = undefined;
    this.#hooks.serving();
    this.#ports.changed();
  }

  resetBackoff(): void {
    this.#backoffStep = 0;
  }

  stop(death: Death, mode: StopMode): void {
    if (!this.isWritable) return;
    this.#interrupt(death);
    this.#ports.upstream.stop(mode);
  }

  /** The process has exited or closed a stream. Its last output may still be on the way. */
  failing(): void {
    if (this.isWritable) this.#interrupt(undefined);
  }

  close(): void {
    this.isClosed = true;
    if (this.phase.kind === 'down') {
      this.#enter(this.phase);
      this.#ports.finished();
    } else if (this.phase.kind !== 'ending') {
      this.#interrupt(undefined);
      this.#ports.upstream.stop('shutdown');
    }
  }

  ended(exit: UpstreamExit): void {
    this.failing();
    const now = this.#ports.clock.now();
    const ours = this.phase.kind === 'ending' ? this.phase.death : undefined;
    const hasClientLeft = this.isClosed && (exit.code === 0 || Boolean(exit.signal));
    const death = ours ?? (hasClientLeft ? CLIENT_LEFT : this.#explain(exit));
    const wasWanted = hasClientLeft || death.reason === 'requested' || death.reason === 'max-rss';
    const onDiscover =
      !ours && this.failedStarts === 0 && PLAIN_EXITS.has(death.reason) && this.#hooks.wasSentDiscover();
    const ending = onDiscover ? 'discover' : this.hasServed || wasWanted ? 'ended' : 'start-failed';
    this.lastDeath = death;
    if (ending === 'start-failed') this.failedStarts += 1;
    if (this.hasServed && now - this.#servingAt >= STABLE_AFTER) this.#backoffStep = 0;
    const delay = wasWanted || onDiscover ? 0 : this.#nextDelay();
    this.#enter({ kind: 'down', until: now + delay });
    if (onDiscover) this.#awaySince = undefined;
    else if (!this.isClosed) this.#reportEnd(death, ending === 'start-failed' ? ending : ours ? 'stopped' : 'exited');
    this.#hooks.ended(death, ending);
    if (this.isClosed) this.#ports.finished();
    else if (delay === 0) this.start(onDiscover ? undefined : death);
    else this.#phaseCleanup = [this.#ports.clock.after(delay, () => this.start(death))];
  }

  #explain(exit: UpstreamExit): Death {
    const diagnosis = this.#ports.diagnose({ ...exit, phase: this.hasServed ? 'running' : 'start' });
    return describeExit(exit, diagnosis, (text) => this.#ports.mask(text));
  }

  #reportEnd({ reason, description: how, remedy }: Death, kind: 'start-failed' | 'stopped' | 'exited'): void {
    const cause = reason === 'requested' || reason === 'max-rss' ? undefined : reason;
    this.#ports.report({ kind, message: kind === 'start-failed' ? `could not start: ${how}` : how, cause, remedy });
  }

  /** The jitter keeps the servers of several agents from all returning to a shared service at once. */
  #nextDelay(): number {
    const step = this.#backoffStep++;
    if (step === 0) return 0;
    const delay = Math.min(this.#limits.maxBackoff, FIRST_BACKOFF * 2 ** (step - 1));
    // Never quite 0: a command that cannot start would be retried without a pause for the client.
    return Math.max(1, Math.round(delay * (1 - this.#ports.random() / 4)));
  }

  #replayed(result: ReplayResult): void {
    if (result.kind === 'refused') {
      const how = `refused the handshake: ${oneLine(this.#ports.mask(result.error), 300)}`;
      const remedy = 'If the server has changed its protocol, reconnect it in the client.';
      return this.stop({ reason: 'protocol', description: how, remedy }, 'graceful');
    }
    this.#enter({ kind: 'open' });
    this.markServing(result.note);
    this.#hooks.opened();
  }

  #open(): void {
    this.#enter({ kind: 'open' });
    this.#hooks.opened();
  }

  #interrupt(death: Death | undefined): void {
    this.#awaySince ??= this.#ports.clock.now();
    this.#enter({ kind: 'ending', death });
    this.#hooks.interrupted();
  }

  #enter(phase: LifecyclePhase): void {
    for (const phaseCleanup of this.#phaseCleanup.splice(0)) phaseCleanup?.();
    this.phase = phase;
    this.#ports.changed();
  }
}
