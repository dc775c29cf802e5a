import { toLine } from './bodies.js';
import type { Exchange, TransportListener } from './exchange.js';
import { forgotten, HttpFailure, HttpRefusal, unusable } from './failures.js';
import { openStream, type RemoteServer } from './remote-server.js';

const ENDPOINT_TIMEOUT = 10_000;

/**
 * The HTTP+SSE transport of protocol 2024-11-05. One event stream carries all that the server says, and its first event
 * names the address to post to. The session lasts as long as that stream.
 */
export class SseTransport {
  readonly #server: RemoteServer;
  readonly #endpoint: URL;

  private constructor(server: RemoteServer, endpoint: URL) {
    this.#server = server;
    this.#endpoint = endpoint;
  }

  static async open(server: RemoteServer, listener: TransportListener, signal: AbortSignal): Promise<SseTransport> {
    const response = await openStream(server, { signal, timeout: server.timeout });
    const { href } = server.link.url;
    return new Promise((resolve, reject) => {
      let isOpen = false;
      const timer = setTimeout(() => response.destroy(), ENDPOINT_TIMEOUT);
      const ended = (error?: unknown): void => {
        clearTimeout(timer);
        if (!isOpen) return reject(unusable('its event stream named no endpoint', false));
        const isTooLarge = error instanceof HttpFailure && error.kind === 'unusable';
        listener.streamFailed(forgotten(isTooLarge ? error.message : 'its event stream ended'));
      };
      const reading = server.bodies.events(response, {}, ({ event = 'message', data }) => {
        if (isOpen && event === 'message') listener.received(toLine(data));
        if (isOpen || event !== 'endpoint' || !URL.canParse(data, href)) return;
        isOpen = true;
        clearTimeout(timer);
        resolve(new SseTransport(server, new URL(data, href)));
      });
      void reading.then(ended, ended);
    });
  }

  /** Resolves once the server has accepted the message. */
  async send(exchange: Exchange): Promise<void> {
    try {
      (await this.#server.link.request(exchange.toPost(this.#endpoint, {}, this.#server.timeout))).resume();
    } catch (error) {
      if (!(error instanceof HttpRefusal)) throw error;
      const isForgotten = error.status === 404 || (error.status === 400 && /session|transport/i.test(error.body));
      throw isForgotten ? forgotten(`the server has forgotten the session (HTTP ${error.status})`) : error;
    }
  }
}
