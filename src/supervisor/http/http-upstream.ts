import type { Host } from '../../model/host.js';
import type { RemoteSource } from '../../model/launch.js';
import { type Bytes, toBuffer } from '../../protocol/bytes.js';
import type { SessionLimits } from '../session/ports.js';
import type { ManagedUpstream, StopMode, UpstreamHooks, UpstreamListener } from '../upstream.js';
import { BodyReader } from './bodies.js';
import { framesIn } from './exchange.js';
import { HttpLink } from './link.js';
import type { RemoteServer } from './remote-server.js';
import { HttpRun } from './run.js';
import { StatelessHeaders } from './stateless-headers.js';

/** Each open request holds a connection. Above this many, the client is not read. */
const MAX_OPEN_REQUESTS = 512;
/** Bounds what is buffered. The session applies the client's own limit. */
const MAX_BODY = 64 * 1024 * 1024;

/** A server that is reached over HTTP. */
export class HttpUpstream implements ManagedUpstream {
  readonly isRemote = true;
  readonly pid = null;
  readonly #server: RemoteServer;
  readonly #hooks: UpstreamHooks;
  #run: HttpRun | undefined;

  constructor(source: RemoteSource, limits: SessionLimits, host: Host, hooks: UpstreamHooks) {
    this.#hooks = hooks;
    this.#server = {
      link: new HttpLink(source, host, limits.restartWait),
      bodies: new BodyReader(Math.max(limits.maxMessage ?? 0, MAX_BODY)),
      statelessHeaders: new StatelessHeaders(),
      timeout: limits.hangTimeout,
    };
  }

  /** While the server's `Retry-After` runs we send nothing, so that silence is no hang either. */
  get isPaused(): boolean {
    return this.#server.bodies.isPaused || this.#server.link.isPaused;
  }

  get isFull(): boolean {
    return (this.#run?.openCount ?? 0) >= MAX_OPEN_REQUESTS;
  }

  get isClosed(): boolean {
    return this.#run === undefined;
  }

  get secrets(): readonly string[] {
    return this.#server.link.headers.secrets;
  }

  start(listener: UpstreamListener): void {
    this.#run = new HttpRun(this.#server, {
      ...listener,
      activity: () => this.#hooks.activity(),
      ended: (exit) => {
        this.#run = undefined;
        listener.ended(exit);
        this.#hooks.cleanedUp();
      },
    });
    this.#hooks.started();
  }

  /** A batch is sent as its members, since most servers take none. A line that is not JSON-RPC is dropped. */
  send(bytes: Bytes): boolean {
    const run = this.#run;
    if (!run || run.isEnding) return false;
    for (const frame of framesIn('client', toBuffer(bytes))) {
      if (frame.kind === 'request' || frame.kind === 'notification' || frame.kind === 'reply') run.send(frame);
    }
    return true;
  }

  stop(mode: StopMode): void {
    this.#run?.stop(mode);
  }

  setPaused(isPaused: boolean): void {
    this.#server.bodies.setPaused(isPaused);
  }

  refresh(): void {}

  measureMemory(): undefined {}
}
