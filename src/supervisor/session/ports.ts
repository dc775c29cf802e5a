// The session does no I/O and reads no clock except through these types, so a test can stand in for all of it.
import type { Diagnosis, Symptoms } from '../../model/cause.js';
import type { WrapperEvent } from '../../model/journal.js';
import type { Bytes } from '../../protocol/bytes.js';
import type { Upstream } from '../upstream.js';
import type { CachedAnswer } from './list-cache.js';

export type Cancel = () => void;

export type Clock = {
  /** Milliseconds that only go forward. */
  now(): number;
  after(ms: number, run: () => void): Cancel;
};

/** Times are in milliseconds, and 0 turns a timeout off. */
export type SessionLimits = {
  /** In bytes. The default depends on the client. */
  readonly maxMessage?: number;
  readonly maxBackoff: number;
  readonly hangTimeout: number;
  readonly callTimeout: number;
  readonly startTimeout: number;
  readonly restartWait: number;
  readonly idleTimeout?: number;
  /** Answer the handshake and the lists from memory while the server starts. */
  readonly fastStart?: boolean;
  /** The same, and start the server only when a request needs it. */
  readonly lazy?: boolean;
  /** If the server cannot be reached at the start, answer from memory, or as a server with no tools yet. */
  readonly answersWhenDown?: boolean;
};

/**
 * What a server told one client in an earlier session. `usesRoots`: it asked for the client's roots. With no answers,
 * the client gave up waiting for the handshake.
 */
export type Remembered = { readonly usesRoots: boolean; readonly answers: readonly CachedAnswer[] };

/** `client` is any text that tells one client from another. */
export type MemoryStore = {
  recall(client: string): Remembered | undefined;
  store(client: string, remembered: Remembered): void;
  forget(client: string): void;
};

export type SessionEvent = Omit<WrapperEvent, 'at'>;

/** `ms` is missing for a call that its user cancelled, and `resultBytes` for one that got no result. */
export type CallOutcome = { readonly failed: boolean; readonly ms?: number; readonly resultBytes?: number };

/** Counts by tool. `call` is any object that stands for one call. */
export type UsagePort = {
  callStarted(call: object, tool: string): void;
  /** With no outcome, the call is not counted: the client will send it again. */
  callEnded(call: object, outcome: CallOutcome | undefined): void;
  /** Every page of a list that the server itself has just given. */
  listed(definitions: readonly unknown[]): void;
};

export type SessionPorts = {
  readonly upstream: Upstream;
  readonly clock: Clock;
  /** Missing unless the server's answers are to outlast the session. */
  readonly memory?: MemoryStore;
  readonly usage?: UsagePort;
  /** Milliseconds since the epoch, for what a monitor is told. */
  timestamp(): number;
  random(): number;
  toClient(bytes: Bytes): boolean;
  diagnose(symptoms: Symptoms): Diagnosis;
  /** Shortens text from the server, and masks secrets and the values of recent tool calls in it. */
  mask(text: string): string;
  /** Takes text from the server's stdout that is not JSON-RPC, and so was not sent to the client. */
  divert(text: Buffer): void;
  /** Adds an event to the journal. */
  report(event: SessionEvent): void;
  /** Something in `Session.status` may have changed, or the queue has moved. */
  changed(): void;
  /** The client has left, the server has ended and every request has its answer. */
  finished(): void;
};
