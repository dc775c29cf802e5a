// Everything that the session knows of the world. A test stands in for all of it, time included.
import type { Diagnosis, Symptoms } from '../../model/cause.js';
import type { WrapperEvent } from '../../model/journal.js';
import type { Bytes } from '../../protocol/bytes.js';
import type { Upstream } from '../upstream.js';

export type Cancel = () => void;

export type Clock = {
  /** Milliseconds that only go forward. */
  now(): number;
  after(ms: number, run: () => void): Cancel;
};

/** Times are in milliseconds, and 0 turns a timeout off. */
export type SessionLimits = {
  /** Bytes. Left out, it depends on the client. */
  readonly maxMessage?: number;
  readonly maxBackoff: number;
  readonly hangTimeout: number;
  readonly callTimeout: number;
  readonly startTimeout: number;
  readonly restartWait: number;
};

export type SessionEvent = Omit<WrapperEvent, 'at'>;

export type SessionPorts = {
  readonly upstream: Upstream;
  readonly clock: Clock;
  random(): number;
  toClient(bytes: Bytes): boolean;
  diagnose(symptoms: Symptoms): Diagnosis;
  /** The start of some outside text, without secrets or the values in recent tool calls. */
  mask(text: string): string;
  /** Text from the server's stdout that was kept from the client. */
  divert(text: Buffer): void;
  report(event: SessionEvent): void;
  /** Something in `Session.status` may have changed, or the queue has moved. */
  changed(): void;
  /** The client has left, the server has ended and every request has its answer. */
  finished(): void;
};
