import { setTimeout as delay } from 'node:timers/promises';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { MEBIBYTE } from '../files/text-file.js';
import type { Environment } from '../model/host.js';
import type { HttpBehaviour, HttpFacts } from '../model/probe-facts.js';
import { parseJson, valueAt } from '../model/record.js';
import type { Deadline } from './deadline.js';
import { BadResponseError, HttpStatusError, RedirectError } from './failure.js';
import type { HttpRoute } from './proxy-route.js';
import { routeTo } from './route.js';
import { statusErrorOf } from './remote-status.js';

const MAX_TOTAL_BYTES = 64 * MEBIBYTE;
const MAX_REDIRECTS = 10;
/** The pause before each further try of a request that got a 429 or a 5xx. */
const RETRY_DELAYS_MS = [250, 750];
/** The only headers that go to another origin. Any other is the entry's, and may be a secret. */
const PROTOCOL_HEADER = /^(?:accept|content-type|last-event-id|mcp-(?:method|protocol-version|session-id))$/;

type Answer = { readonly url: URL; readonly headers: Headers; readonly response: Response };

/** The HTTP side of one session: it retries and follows redirects as the client does, and limits what a server can send. */
export class ProbeFetch {
  /** The SDK reduces some errors to text, so the last one is kept here. */
  lastError: unknown;
  readonly #routes = new Map<string, Promise<HttpRoute>>();
  readonly #redirects = new Set<string>();
  #status: number | undefined;
  #retries = 0;
  #bytes = 0;

  /** `needsStream`: the answer to a GET carries the session, as in SSE. In Streamable HTTP that stream is optional. */
  constructor(
    private readonly env: Environment,
    private readonly client: HttpBehaviour,
    private readonly deadline: Deadline,
    private readonly needsStream: boolean,
  ) {}

  get facts(): HttpFacts {
    return { status: this.#status, redirects: [...this.#redirects], retries: this.#retries };
  }

  readonly fetch: FetchLike = (url, init = {}) =>
    this.#exchange(new URL(url), init).catch((error: unknown) => {
      this.lastError = error;
      throw error;
    });

  async close(): Promise<void> {
    await Promise.allSettled([...this.#routes.values()].map(async (route) => (await route).close()));
  }

  async #exchange(url: URL, init: RequestInit): Promise<Response> {
    const headers = new Headers(init.headers);
    const method = typeof init.body === 'string' ? valueAt(parseJson(init.body), 'method') : undefined;
    const isModern = (headers.get('mcp-protocol-version') ?? '') >= '2026';
    if (isModern && typeof method === 'string') headers.set('mcp-method', method);
    const isPost = init.method === 'POST';
    const isNeeded = isPost || this.needsStream;

    let answer = await this.#follow(url, headers, init);
    for (const pause of isNeeded && this.client.retriesWhenBusy ? RETRY_DELAYS_MS : []) {
      if (answer.response.status !== 429 && answer.response.status < 500) break;
      await answer.response.body?.cancel();
      await this.deadline.within(() => delay(pause));
      this.#retries += 1;
      answer = await this.#follow(url, headers, init);
    }
    const raw = answer.response;
    if (isNeeded) this.#status = raw.status;
    const response = raw.body ? new Response(this.#bounded(raw.body, raw.ok && isPost), raw) : raw;
    if (response.ok) return response;
    throw await statusErrorOf({ ...answer, response }, this.client);
  }

  async #follow(url: URL, headers: Headers, init: RequestInit, hops = 0): Promise<Answer> {
    const route = this.#routes.get(url.origin) ?? routeTo(url, this.env);
    this.#routes.set(url.origin, route);
    const response = await (await route).fetch(url, { ...init, headers, redirect: 'manual' });
    const { status } = response;
    const location = status >= 300 && status < 400 ? response.headers.get('location') : null;
    if (location === null) return { url, headers, response };
    await response.body?.cancel();
    this.#status = status;
    const target = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
    if (!target || !/^https?:$/.test(target.protocol))
      throw new HttpStatusError(status, 'it redirects to no HTTP address');
    this.#redirects.add(target.origin);
    const place = target.origin + target.pathname;
    const isElsewhere = target.origin !== url.origin;
    if (hops >= MAX_REDIRECTS) throw new HttpStatusError(status, 'its redirects never end');
    if (isElsewhere && !this.client.followsOtherOrigins)
      throw new RedirectError(status, `it redirects to another origin, ${place}, which this client does not follow`);
    if (init.method === 'POST' && status !== 307 && status !== 308)
      throw new RedirectError(status, `it redirects to ${place} in a way that drops the request's body`);
    const kept = isElsewhere ? new Headers([...headers].filter(([name]) => PROTOCOL_HEADER.test(name))) : headers;
    return this.#follow(target, kept, init, hops + 1);
  }

  #bounded(source: ReadableStream<Uint8Array>, isReply: boolean): ReadableStream<Uint8Array> {
    const reader = source.getReader();
    let cancelled = false;
    return new ReadableStream({
      pull: async (controller) => {
        try {
          const { done, value } = await reader.read();
          if (cancelled) return;
          if (done) return controller.close();
          this.#bytes += value.length;
          if (this.#bytes > MAX_TOTAL_BYTES)
            throw new BadResponseError(`it sent over ${MAX_TOTAL_BYTES / MEBIBYTE} MiB`);
          controller.enqueue(value);
        } catch (error) {
          if (isReply || error instanceof BadResponseError) this.deadline.fail(error);
          throw error;
        }
      },
      cancel(reason) {
        cancelled = true;
        return reader.cancel(reason);
      },
    });
  }
}
