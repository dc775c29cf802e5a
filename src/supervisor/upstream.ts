// The boundary between the session, which knows the protocol, and the way in which the server is reached.
import type { Diagnosis, Symptoms } from '../model/cause.js';
import type { Bytes } from '../protocol/bytes.js';
import type { RpcId } from '../protocol/message.js';

/**
 * How much time a server gets to stop: none if it is hung (`immediate`), a little for a planned restart (`graceful`),
 * and the most when the client has left (`shutdown`).
 */
export type StopMode = 'immediate' | 'graceful' | 'shutdown';

/** How a run of the server ended. */
export type UpstreamExit = Omit<Symptoms, 'phase'> & {
  /** Set if the server closed this stream but kept running, so that we had to stop it. */
  readonly closed?: 'stdin' | 'stdout';
  /** Why it ended, if the upstream knows that better than the symptoms can show. */
  readonly diagnosis?: Diagnosis;
  /** The unanswered requests that the server certainly did not run, so that it is safe to send them again. */
  readonly notRun?: ReadonlySet<RpcId>;
  /** The least time to back off for, unless a call comes. */
  readonly minBackoff?: number;
};

/** Why a request will get no reply from the server. */
export type RequestFailure = { readonly diagnosis: Diagnosis; readonly mayHaveRun: boolean };

/** What the session hears of one run of the server. No method is called before `Upstream.start` has returned. */
export type UpstreamListener = {
  /** Output of the server: JSON-RPC messages, one a line, in chunks that may end anywhere. */
  data(chunk: Buffer): void;
  /** One request has failed, and the run goes on. */
  unanswered(id: RpcId, failure: RequestFailure): void;
  /** The server can no longer be written to. Its last output may still be on the way. */
  failing(): void;
  /** Called once, after the last `data`. */
  ended(exit: UpstreamExit): void;
};

/** A process that was serving has ended although the run has not (`lost`), or is stopped by a signal. */
export type ProcessTrouble = 'lost' | 'stopped';

/** A second copy of the server, running beside the current run. */
export type Spare = {
  send(bytes: Bytes): void;
  stop(): void;
  /** Makes it the current run, in place of a call of `start`. It keeps its listener. */
  promote(): void;
};

/** A way to reach the server, as the session uses it. A run lasts from `start` to `ended`, and runs never overlap. */
export type Upstream = {
  start(listener: UpstreamListener): void;
  /** Returns false only if the server certainly did not get the message, so that it is safe to send it again. */
  send(bytes: Bytes): boolean;
  /** Ends the current run. The listener's `ended` follows later. */
  stop(mode: StopMode): void;
  /** The server's output is not being read because the client is behind, so silence does not mean a hang. */
  readonly isPaused: boolean;
  /** The server is reached over a network, and a run is an attempt to hold a session with it. */
  readonly isRemote?: boolean;
  startSpare?(listener: UpstreamListener): Spare;
  /** The server has been seen to work, so the processes that it has now are the ones for `inspect` to look at. */
  noteProcesses?(): void;
  inspect?(): ProcessTrouble | undefined;
};

/** What the supervisor needs besides: flow control, figures for the status, and a clean exit. */
export type ManagedUpstream = Upstream & {
  setPaused(isPaused: boolean): void;
  /** The server is behind, so the client should not be read for now. */
  readonly isFull: boolean;
  /** The server's process, if it has one here that is running. */
  readonly pid: number | null;
  /** Nothing of any run is left, so the supervisor may exit. */
  readonly isClosed: boolean;
  /** Values that it has come by at run time, which must be masked if the server quotes them. */
  readonly secrets?: readonly string[];
  /** Updates its record of what would have to be cleaned up. Called after activity, and every few seconds. */
  refresh(): void;
  /** The resident bytes of the server's processes, if it has any. */
  measureMemory(): number | undefined;
};

/** How a `ManagedUpstream` calls back to the supervisor. */
export type UpstreamHooks = {
  /** A run has begun. */
  started(): void;
  /** There was output, or `isFull` may have changed. */
  activity(): void;
  /** The last of a run has been cleaned up, so `isClosed` may have changed. */
  cleanedUp(): void;
};

export type UpstreamFactory = (hooks: UpstreamHooks) => ManagedUpstream;
