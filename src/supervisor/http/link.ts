import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { version } from '../../../package.json';
import type { Diagnosis } from '../../model/cause.js';
import type { Host } from '../../model/host.js';
import type { RemoteSource } from '../../model/launch.js';
import { systemClock } from '../clock.js';
import { attempt, type HttpRequest } from './attempt.js';
import { EntryHeaders } from './entry-headers.js';
import { HttpRefusal, needsLogin, toldToWait, unreachable, unusable } from './failures.js';
import { type Route, routeFor } from './route.js';

const MAX_REDIRECTS = 5;
/** How often one request is sent again after `Retry-After`. */
const MAX_WAITS = 3;
const DEFAULT_RETRY_AFTER = 1000;
const MAX_RETRY_AFTER = 3_600_000;
/** A token that was refused will not be accepted a moment later. */
const LOGIN_BACKOFF = 30_000;
const MAX_ERROR_LENGTH = 64 * 1024;
const ERROR_BODY_TIMEOUT = 2000;

/** As much of an error's body as comes soon. */
function errorBody(response: IncomingMessage): Promise<string> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => response.destroy(), ERROR_BODY_TIMEOUT);
    let text = '';
    response.setEncoding('utf8').on('data', (chunk: string) => {
      text += chunk;
      if (text.length > MAX_ERROR_LENGTH) response.destroy();
    });
    response.on('close', () => {
      clearTimeout(timer);
      resolve(text);
    });
  });
}

/**
 * How long the server asks us to wait, if it has turned the request away for now. A bare 503 is not that: gateways
 * also give it when the server died with the request.
 */
function retryAfter({ statusCode, headers }: IncomingMessage, now: number): number | undefined {
  const value = headers['retry-after'];
  if (statusCode !== 429 && (statusCode !== 503 || value === undefined)) return undefined;
  const ms = /^[\d.]+$/.test(value ?? '') ? Number(value) * 1000 : Date.parse(value ?? '') - now;
  return Number.isNaN(ms) ? DEFAULT_RETRY_AFTER : Math.min(ms, MAX_RETRY_AFTER);
}

/** A 302 or 303 may follow a POST that was run, so only a GET is sent on after those. */
function redirectOf(
  { statusCode = 0, headers: { location } }: IncomingMessage,
  { method, url }: HttpRequest,
): URL | undefined {
  const statuses = method === 'GET' ? [301, 302, 303, 307, 308] : [301, 307, 308];
  if (!statuses.includes(statusCode) || location === undefined || !URL.canParse(location, url.href)) return undefined;
  return new URL(location, url);
}

/**
 * Sends requests to one origin, with the entry's headers. It sends a request again only when the server has said that
 * it did not run it: by a redirect, by refusing a token that can be renewed, or by `Retry-After`.
 */
export class HttpLink {
  readonly url: URL;
  readonly headers: EntryHeaders;
  readonly #host: Host;
  readonly #maxWait: number;
  #route: Route | undefined;
  #pause: { readonly until: number; readonly reason: Diagnosis } | undefined;

  /** `maxWait` is how long a request may wait for a `Retry-After` to run out. */
  constructor(source: RemoteSource, host: Host, maxWait: number) {
    this.url = new URL(source.url);
    this.headers = new EntryHeaders(source, host.env);
    this.#host = host;
    this.#maxWait = maxWait;
  }

  /** A `Retry-After` is running. */
  get isPaused(): boolean {
    return this.#pause !== undefined && this.#pause.until > systemClock.now();
  }

  /** Resolves to a response with a status of success. Otherwise it throws an `HttpFailure`. */
  async request(original: HttpRequest): Promise<IncomingMessage> {
    const deadline = systemClock.now() + this.#maxWait;
    const route = (this.#route ??= await routeFor(this.url, this.#host.env).catch((error: unknown) => {
      throw unreachable(error);
    }));
    const tries = { redirects: 0, renewals: 0, waits: 0 };
    for (let request = original; ; ) {
      if (request.url.origin !== this.url.origin) throw this.#otherOrigin(request.url);
      while (this.isPaused) await this.#waitOut(deadline, request.signal);
      const own = await this.headers.current();
      const headers = { 'user-agent': `mcptether/${version}`, ...own, ...request.headers };
      const response = await attempt(route, request, headers);
      const status = response.statusCode ?? 0;
      if (status >= 200 && status < 300) return response;

      const wait = retryAfter(response, this.#host.now());
      const redirect = redirectOf(response, request);
      const refusal = new HttpRefusal(response, await errorBody(response), {
        isRejected: wait !== undefined || redirect !== undefined,
        ...(wait !== undefined && { remedy: 'The server is turning requests away. Try again later.' }),
        ...(needsLogin(status) && { remedy: this.headers.remedy, minBackoff: LOGIN_BACKOFF }),
      });
      request.onSent?.(refusal.mayHaveRun);
      if (wait !== undefined) {
        const until = Math.max(systemClock.now() + wait, this.#pause?.until ?? 0);
        this.#pause = { until, reason: refusal.diagnosis };
        if (++tries.waits > MAX_WAITS) throw refusal;
      } else if (redirect && ++tries.redirects <= MAX_REDIRECTS) request = { ...request, url: redirect };
      else if (!needsLogin(status) || ++tries.renewals > 1 || !(await this.headers.renew(own))) throw refusal;
    }
  }

  /** Closes every connection. After a fault of the network, those that look idle may be dead. */
  disconnect(): void {
    this.#route?.agent.destroy();
  }

  async #waitOut(deadline: number, signal: AbortSignal): Promise<void> {
    if (!this.#pause) return;
    const remaining = this.#pause.until - systemClock.now();
    if (this.#pause.until > deadline) throw toldToWait(this.#pause.reason, remaining);
    await sleep(Math.ceil(remaining), undefined, { signal });
  }

  #otherOrigin({ origin }: URL): Error {
    const remedy = `The entry's headers go to ${this.url.origin} only. If you trust the other address, put it in --url.`;
    return unusable(`it points to another origin, ${origin}`, false, remedy);
  }
}
