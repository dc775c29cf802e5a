import { formatDuration } from '../../model/amounts.js';
import type { Cause } from '../../model/cause.js';
import type { WrapperStatus } from '../../model/journal.js';
import { oneLine } from '../../model/text.js';
import type { StopMode, UpstreamExit } from '../upstream.js';
import type { Cancel, SessionLimits, SessionPorts } from './ports.js';
import type { ReplayResult } from './replay.js';
import { type Death, deathOfExit, isPlanned, startFailure, tooSlowToStart } from './error-messages.js';

const FIRST_BACKOFF = 250;
/** A server that served for this long was not in a crash loop, even if nobody called it. */
const STABLE_AFTER = 60_000;
/** Causes that are vague enough to mean only that the server did not understand its first request. */
const VAGUE_CAUSES: ReadonlySet<Death['reason']> = new Set<Cause>(['crashed', 'exited', 'protocol', 'unknown']);
const CLIENT_LEFT: Death = { reason: 'exited', description: 'stopped when the client closed the connection' };

type LifecyclePhase =
  /** Messages pass between client and server. `hasServed` says whether the process has answered any yet. */
  | { readonly kind: 'open' }
  /** A new process is being taken through the client's handshake. The client's requests wait. */
  | { readonly kind: 'replaying' }
  /** The process is ending. `death` is set if we are the ones stopping it. */
  | { readonly kind: 'ending'; readonly death?: Death }
  /** There is no process. The next one starts at `until`, or as soon as a call comes. */
  | { readonly kind: 'down'; readonly until: number }
  /** There is no process, and none is started until a request needs one. */
  | { readonly kind: 'asleep' };

/**
 * How a process ended. `discover`: a legacy server exited on `server/discover`, which a client sends to find the era;
 * that counts as no failure. `start-failed`: before it had answered anything. `ended`: any other way.
 */
export type EndKind = 'discover' | 'start-failed' | 'ended';

type LifecycleHooks = {
  startUpstream(): void;
  /** Begins the replay, if there is a handshake to replay. */
  replay(done: (result: ReplayResult) => void): Cancel | undefined;
  /** The phase has become `open`. `woke`: the client has been answered from memory until now. */
  opened(woke: boolean): void;
  /** The process has given its first successful answer. */
  serving(): void;
  /** Nothing more may be written to this process. */
  interrupted(): void;
  ended(death: Death, endKind: EndKind, notRun: UpstreamExit['notRun']): void;
  /** The process was first asked `server/discover`, and there has been no handshake since. */
  wasSentDiscover(): boolean;
};

/**
 * The state machine of the server: starts a process, replays the handshake, stops it, and backs off before the next.
 */
export class Lifecycle {
  phase: LifecyclePhase = { kind: 'open' };
  /** The current process has given a successful answer. */
  hasServed = false;
  hasEverServed = false;
  /** The client has left, so no further process will be started. */
  isClosed = false;
  /** Processes in a row that ended before they had answered anything. */
  failedStarts = 0;
  /** The client is answered from memory where possible, until a process serves. */
  isWaking = false;
  /** The current start was made for a request, which waits for its outcome. */
  isAwaited = false;
  lastDeath: Death | undefined;
  /** While an end is reported: the requests that the server never ran, which cannot have caused it. */
  notRun: UpstreamExit['notRun'];
  readonly #ports: SessionPorts;
  readonly #limits: SessionLimits;
  readonly #hooks: LifecycleHooks;
  readonly #restarts: Record<string, number> = {};
  /** How many processes have died since the last successful call. */
  #backoffStep = 0;
  #servingSince = 0;
  #startedAt = 0;
  #downSince: number | undefined;
  /** Cancels the timers and requests of the current phase. */
  #phaseCleanup: (Cancel | undefined)[] = [];

  constructor(ports: SessionPorts, limits: SessionLimits, hooks: LifecycleHooks) {
    this.#ports = ports;
    this.#limits = limits;
    this.#hooks = hooks;
  }

  get isWritable(): boolean {
    return this.phase.kind === 'open' || this.phase.kind === 'replaying';
  }

  /** Also while the process is being stopped for that, unless a request has asked for the next. */
  get isAsleep(): boolean {
    const { phase } = this;
    return phase.kind === 'asleep' || (phase.kind === 'ending' && phase.death?.reason === 'idle' && !this.isAwaited);
  }

  get summary(): Pick<WrapperStatus, 'restarts' | 'restartsByCause' | 'failedStarts'> {
    const restarts = Object.values(this.#restarts).reduce((sum, count) => sum + count, 0);
    return { restarts, restartsByCause: { ...this.#restarts }, failedStarts: this.failedStarts };
  }

  /** Begins the session with no process. */
  startAsleep(): void {
    this.#enter({ kind: 'asleep' });
  }

  /** The client has had its handshake from memory. */
  standIn(): void {
    this.isWaking = true;
    this.#ports.changed();
  }

  /** Stops a process that is not being used. */
  sleep(description: string): void {
    this.isWaking = true;
    this.stop({ reason: 'idle', description }, 'graceful');
  }

  wake(): void {
    if (!this.isAsleep || this.isClosed) return;
    this.isAwaited = true;
    if (this.phase.kind === 'asleep') this.start();
  }

  /** Cuts a back-off short. A remote server's `Retry-After` still holds: its upstream sends nothing until then. */
  startNow(): void {
    if (this.phase.kind !== 'down' || this.isClosed) return;
    this.isAwaited = true;
    this.start(this.lastDeath);
  }

  /** `after` is why the last process ended, when this start counts as a restart. */
  start(after?: Death): void {
    if (after) this.#restarts[after.reason] = (this.#restarts[after.reason] ?? 0) + 1;
    this.hasServed = false;
    this.#startedAt = this.#ports.clock.now();
    this.#enter({ kind: 'replaying' });
    this.#hooks.startUpstream();
    const replay = this.#hooks.replay((result) => this.#replayed(result));
    if (!replay) return this.#open();
    // A process that has taken over has answered already.
    if (this.phase.kind !== 'replaying') return;
    const { startTimeout } = this.#limits;
    const tooSlow = tooSlowToStart(startTimeout);
    const timeout =
      startTimeout > 0 ? this.#ports.clock.after(startTimeout, () => this.stop(tooSlow, 'immediate')) : undefined;
    this.#phaseCleanup = [replay, timeout];
  }

  /** The process has answered the client or the replayed handshake. `note` is added to the `restarted` event. */
  markServing(note?: string): void {
    const now = this.#ports.clock.now();
    this.hasServed = true;
    this.hasEverServed = true;
    this.failedStarts = 0;
    this.#servingSince = now;
    if (this.#downSince !== undefined) {
      const suffix = note ? `; ${oneLine(this.#ports.mask(note), 120)}` : '';
      this.#ports.report({ kind: 'restarted', message: `back in ${formatDuration(now - this.#downSince)}${suffix}` });
    } else if (this.isWaking) {
      this.#ports.report({ kind: 'woke', message: `in service after ${formatDuration(now - this.#startedAt)}` });
    }
    this.isWaking = false;
    this.#downSince = undefined;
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

  /** The client has left. */
  close(): void {
    this.isClosed = true;
    if (this.phase.kind === 'down' || this.phase.kind === 'asleep') {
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
    const stoppedFor = this.phase.kind === 'ending' ? this.phase.death : undefined;
    if (stoppedFor?.reason === 'idle' && !this.isClosed) return this.#fellAsleep(stoppedFor);
    this.isAwaited = false;
    const hasClientLeft = this.isClosed && (exit.code === 0 || Boolean(exit.signal));
    const death = stoppedFor ?? (hasClientLeft ? CLIENT_LEFT : this.#explain(exit));
    const wasPlanned = hasClientLeft || isPlanned(death.reason);
    const diedOnDiscover =
      !stoppedFor && this.failedStarts === 0 && VAGUE_CAUSES.has(death.reason) && this.#hooks.wasSentDiscover();
    const endKind = diedOnDiscover ? 'discover' : this.hasServed || wasPlanned ? 'ended' : 'start-failed';
    this.lastDeath = death;
    if (endKind === 'start-failed') this.failedStarts += 1;
    if (this.hasServed && now - this.#servingSince >= STABLE_AFTER) this.#backoffStep = 0;
    const delay = wasPlanned || diedOnDiscover ? 0 : Math.max(this.#nextDelay(), exit.minBackoff ?? 0);
    this.#enter({ kind: 'down', until: now + delay });
    this.notRun = exit.notRun;
    if (diedOnDiscover) this.#downSince = undefined;
    else if (!this.isClosed)
      this.#reportEnd(death, endKind === 'start-failed' ? endKind : stoppedFor ? 'stopped' : 'exited');
    this.notRun = undefined;
    this.#hooks.ended(death, endKind, exit.notRun);
    if (this.isClosed) this.#ports.finished();
    else if (delay === 0) this.start(diedOnDiscover ? undefined : death);
    else this.#phaseCleanup = [this.#ports.clock.after(delay, () => this.start(death))];
  }

  #fellAsleep(death: Death): void {
    this.#downSince = undefined;
    this.#backoffStep = 0;
    this.#enter({ kind: 'asleep' });
    this.#ports.report({ kind: 'asleep', message: death.description });
    this.#hooks.ended(death, 'ended', undefined);
    if (this.isAwaited) this.start();
  }

  #explain(exit: UpstreamExit): Death {
    const diagnosis = exit.diagnosis ?? this.#ports.diagnose({ ...exit, phase: this.hasServed ? 'running' : 'start' });
    return deathOfExit(exit, diagnosis, (text) => this.#ports.mask(text));
  }

  #reportEnd({ reason, description, remedy }: Death, kind: 'start-failed' | 'stopped' | 'exited'): void {
    const cause = isPlanned(reason) ? undefined : reason;
    this.#ports.report({
      kind,
      message: kind === 'start-failed' ? `${startFailure(this.#ports.upstream)}: ${description}` : description,
      cause,
      remedy,
    });
  }

  /**
   * Exponential back-off, with no delay the first time. The jitter keeps the servers of several agents from
   * reconnecting to a shared service all at once.
   */
  #nextDelay(): number {
    const step = this.#backoffStep++;
    if (step === 0) return 0;
    const delay = Math.min(this.#limits.maxBackoff, FIRST_BACKOFF * 2 ** (step - 1));
    // At least 1 ms: restarting a broken command with no pause at all would starve the client of answers.
    return Math.max(1, Math.round(delay * (1 - this.#ports.random() / 4)));
  }

  #replayed(result: ReplayResult): void {
    if (result.kind === 'refused') {
      const description = `refused the handshake: ${oneLine(this.#ports.mask(result.error), 300)}`;
      const remedy = 'If the server has changed its protocol, reconnect it in the client.';
      return this.stop({ reason: 'protocol', description, remedy }, 'graceful');
    }
    this.#open(() => this.markServing(result.note));
  }

  #open(beforeRequests?: () => void): void {
    const woke = this.isWaking;
    this.isAwaited = false;
    this.#enter({ kind: 'open' });
    beforeRequests?.();
    this.#hooks.opened(woke);
  }

  #interrupt(death: Death | undefined): void {
    this.#downSince ??= this.#ports.clock.now();
    this.#enter({ kind: 'ending', death });
    this.#hooks.interrupted();
  }

  #enter(phase: LifecyclePhase): void {
    for (const cancel of this.#phaseCleanup.splice(0)) cancel?.();
    this.phase = phase;
    this.#ports.changed();
  }
}
