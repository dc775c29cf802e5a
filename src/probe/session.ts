import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Protocol } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  ElicitRequestSchema,
  LATEST_PROTOCOL_VERSION,
  ListRootsRequestSchema,
  McpError,
  type Notification,
  type Request,
  type Result,
  ResultSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../package.json';
import type { ProbedHandshake } from '../model/probe-facts.js';
import type { UnknownRecord } from '../model/record.js';
import {
  type ClientHello,
  type Era,
  serverCapabilities,
  STATELESS_VERSION,
  statelessParams,
} from '../protocol/eras.js';
import { type Deadline, MAX_TIMER_MS } from './deadline.js';
import { HttpStatusError, BadResponseError } from './failure.js';
import type { ProbeOptions } from './types.js';

export const CLIENT = { name: 'mcptether', version };

/** How an HTTP server refuses a request of the wrong protocol era or transport. */
export const MISMATCH_STATUSES = [400, 404, 405];

const isProtocolMismatch = (error: unknown): boolean =>
  error instanceof HttpStatusError && MISMATCH_STATUSES.includes(error.status);

/**
 * A client of either protocol era. The SDK's `Client` knows only the older one, compiles a validator for every output
 * schema, and rejects a whole list for one bad tool, so this builds on its `Protocol`.
 */
export class ProbeSession extends Protocol<Request, Notification, Result> {
  /** Known once the server has answered the handshake. */
  era: Era | undefined;
  handshake: ProbedHandshake | undefined;
  /** The definitions of each page of the latest tools/list. */
  pages: unknown[][] = [];
  /** How often the server has said that its tools changed. */
  toolListChanges = 0;

  constructor(
    private readonly options: ProbeOptions,
    private readonly deadline: Deadline,
  ) {
    super();
    this.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: [{ uri: pathToFileURL(options.root).href, name: basename(options.root) }],
    }));
    this.setRequestHandler(ElicitRequestSchema, () => ({ action: 'cancel' }));
    this.fallbackNotificationHandler = async ({ method }) => {
      if (method === 'notifications/tools/list_changed') this.toolListChanges += 1;
    };
  }

  /** `initialize` goes first, because some older servers exit on any other first request. */
  async open(transport: Transport): Promise<void> {
    await this.deadline.within(() => this.connect(transport));
    let handshake: Result;
    try {
      handshake = await this.#request('initialize', this.#hello(LATEST_PROTOCOL_VERSION));
    } catch (refusal) {
      if (!(refusal instanceof McpError) && !isProtocolMismatch(refusal)) throw refusal;
      transport.setProtocolVersion?.(STATELESS_VERSION);
      handshake = await this.#request('server/discover', statelessParams(this.#hello(STATELESS_VERSION))).catch(() =>
        Promise.reject(refusal),
      );
      this.#opened('stateless', handshake, STATELESS_VERSION);
      return;
    }
    if (typeof handshake.protocolVersion !== 'string')
      throw new BadResponseError('its answer to initialize has no protocol version');
    transport.setProtocolVersion?.(handshake.protocolVersion);
    this.#opened('legacy', handshake, handshake.protocolVersion);
    await this.deadline.within(() => this.notification({ method: 'notifications/initialized' }));
  }

  /** One page of tools/list. */
  page(cursor?: string): Promise<Result> {
    const params = cursor === undefined ? {} : { cursor };
    return this.#request(
      'tools/list',
      this.era === 'stateless' ? statelessParams(this.#hello(STATELESS_VERSION), params) : params,
    );
  }

  get declaresTools(): boolean {
    return Boolean(this.handshake?.capabilities?.tools);
  }

  #opened(era: Era, result: Result, protocolVersion: string): void {
    this.era = era;
    this.handshake = { result, protocolVersion, capabilities: serverCapabilities(result), ms: this.deadline.elapsedMs };
  }

  #hello(protocolVersion: string): ClientHello {
    return { protocolVersion, capabilities: this.options.capabilities, clientInfo: CLIENT };
  }

  #request(method: string, params: UnknownRecord): Promise<Result> {
    // The SDK's own timeout would send a cancellation, and older Python servers die of one.
    return this.deadline.within(() => this.request({ method, params }, ResultSchema, { timeout: MAX_TIMER_MS }));
  }

  // A probe declares another client's capabilities, so the SDK's checks of them do not apply.
  protected assertCapabilityForMethod(): void {}
  protected assertNotificationCapability(): void {}
  protected assertRequestHandlerCapability(): void {}
  protected assertTaskCapability(): void {}
  protected assertTaskHandlerCapability(): void {}
}
