import { formatDuration } from '../../model/amounts.js';
import type { FetchedTools, WrapperEvidence, WrapperHandshake } from '../../model/journal.js';
import { valueAt } from '../../model/record.js';
import { oneLine } from '../../model/text.js';
import { canonicalJson } from '../../model/tool-definition.js';
import { clientNameIn, serverCapabilities, statelessHello } from '../../protocol/eras.js';
import {
  errorCodeOf,
  errorTextOf,
  INVALID_PARAMS,
  type RpcReply,
  type RpcRequest,
  resultOf,
} from '../../protocol/message.js';
import { MAX_PAGES, nextCursorOf } from '../../protocol/paging.js';
import type { PendingRequest } from './in-flight.js';
import type { SessionPorts } from './ports.js';

const MAX_ERROR_LENGTH = 300;
const TIMED_OUT = /timed?[ -]?out|deadline/i;

export type ToolPages = readonly (readonly unknown[])[];

function namesOf(tools: readonly unknown[]): string[] {
  return tools.map((tool) => valueAt(tool, 'name')).filter((name) => typeof name === 'string');
}

/** The same text for the same definitions in any order, and with their keys in any order. */
export function fingerprint(definitions: readonly unknown[]): string {
  return definitions.map(canonicalJson).sort().join();
}

/** Whether the reason for a cancellation is that the client gave up waiting. */
export function isTimeout(reason: unknown): boolean {
  return typeof reason === 'string' && TIMED_OUT.test(reason);
}

function isSilentToolCall({ request, progress }: PendingRequest): boolean {
  return request.method === 'tools/call' && !Number.isFinite(progress);
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? oneLine(value, 100) : undefined;
}

/** Records what the client was told, from which a monitor judges whether it can call the tools. */
export class Evidence {
  /** The client's last tool list. A new array whenever it changes. */
  toolPages: ToolPages = [];
  readonly #ports: SessionPorts;
  /** The start of the session, by the clock and as a timestamp. */
  readonly #startedAt: number;
  readonly #startedOn: number;
  #handshake: WrapperHandshake | undefined;
  #tools: FetchedTools | undefined;
  #workedAt: number | undefined;
  #failures: WrapperEvidence['failures'];

  constructor(ports: SessionPorts) {
    this.#ports = ports;
    this.#startedAt = ports.clock.now();
    this.#startedOn = ports.timestamp();
  }

  summary(inFlight: readonly PendingRequest[]): WrapperEvidence {
    const silent = inFlight.filter(isSilentToolCall);
    const oldest = silent.reduce((soonest, { arrivedAt }) => Math.min(soonest, arrivedAt), Number.POSITIVE_INFINITY);
    const callSince = silent.length === 0 ? undefined : Math.round(this.#startedOn + oldest - this.#startedAt);
    return {
      handshake: this.#handshake,
      tools: this.#tools,
      workedAt: this.#workedAt,
      callSince,
      failures: this.#failures,
    };
  }

  get hasListedTools(): boolean {
    return this.#tools?.isComplete === true;
  }

  /** A cancellation is a failure if the client gave up waiting, and not if its user changed their mind. */
  cancelled(pending: PendingRequest, reason: unknown): void {
    if (pending.request.method !== 'tools/call' || !isTimeout(reason)) return;
    const waited = formatDuration(this.#ports.clock.now() - pending.arrivedAt);
    this.failed('calls', `timed out: the client gave up on a call after ${waited}`);
  }

  /** The client has been given this reply, by the server or in its place. */
  answered(request: RpcRequest, reply: RpcReply): void {
    const { method } = request;
    // An error for `server/discover` only tells the client to use `initialize`.
    const opensStateless = !this.#handshake && !reply.failed && statelessHello(request.params) !== undefined;
    if (method === 'initialize' || opensStateless) this.#handshakeAnswered(request, reply);
    if (method === 'tools/list') this.#pageFetched(request, reply);
    if (method !== 'tools/call') return;
    if (reply.failed && errorCodeOf(reply) === INVALID_PARAMS) return;
    if (reply.failed) return this.failed('calls', errorTextOf(reply));
    this.#workedAt = this.#ports.timestamp();
    this.clearFailures();
  }

  failed(what: 'calls' | 'checks', error: string): void {
    const at = this.#ports.timestamp();
    const before = this.#failures ?? { calls: 0, checks: 0, since: at };
    this.#failures = { ...before, [what]: before[what] + 1, at, message: this.#quote(error) };
  }

  /** Takes the place of the error that the client was given, which is worded for a model. */
  timedOut(ms: number): void {
    if (this.#failures) this.#failures = { ...this.#failures, message: `timed out after ${formatDuration(ms)}` };
  }

  checkPassed(): void {
    this.#failures = this.#failures?.calls ? { ...this.#failures, checks: 0 } : undefined;
  }

  clearFailures(): void {
    this.#failures = undefined;
  }

  /** Compares the tools that the server has with those that the client has. */
  serverListed(tools: readonly unknown[]): void {
    const fetched = this.#tools;
    if (!fetched?.isComplete) return;
    const [had, has] = [new Set(fetched.names), new Set(namesOf(tools))];
    const changed = {
      at: fetched.changed?.at ?? this.#ports.timestamp(),
      added: [...has].filter((name) => !had.has(name)),
      removed: [...had].filter((name) => !has.has(name)),
    };
    const isSame = fingerprint(tools) === fingerprint(this.toolPages.flat());
    this.#tools = { ...fetched, changed: isSame ? undefined : changed };
  }

  get #elapsed(): number {
    return Math.round(this.#ports.clock.now() - this.#startedAt);
  }

  #handshakeAnswered({ method, params }: RpcRequest, reply: RpcReply): void {
    const result = resultOf(reply);
    const capabilities = serverCapabilities(result);
    const version = valueAt(method === 'initialize' ? result : statelessHello(params), 'protocolVersion');
    this.#handshake = {
      at: this.#ports.timestamp(),
      ms: this.#elapsed,
      clientName: textOf(clientNameIn(params)),
      protocolVersion: textOf(version),
      capabilities: capabilities && Object.keys(capabilities),
      error: reply.failed ? this.#quote(errorTextOf(reply)) : undefined,
    };
  }

  #pageFetched({ params }: RpcRequest, reply: RpcReply): void {
    const result = resultOf(reply);
    const page = valueAt(result, 'tools');
    const earlier = typeof valueAt(params, 'cursor') === 'string' ? this.toolPages.slice(0, MAX_PAGES) : [];
    const isList = !reply.failed && Array.isArray(page);
    this.toolPages = isList ? [...earlier, page] : earlier;
    const isFirstListing = !this.#tools || (earlier.length > 0 && !this.#tools.isComplete);
    this.#tools = {
      at: this.#ports.timestamp(),
      ms: (isFirstListing ? undefined : this.#tools?.ms) ?? this.#elapsed,
      names: namesOf(this.toolPages.flat()),
      isComplete: isList && nextCursorOf(result, statelessHello(params) ? 'stateless' : 'legacy') === undefined,
      error: isList ? undefined : reply.failed ? this.#quote(errorTextOf(reply)) : 'the answer has no list of tools',
    };
  }

  #quote(error: string): string {
    return oneLine(this.#ports.mask(error), MAX_ERROR_LENGTH);
  }
}
