import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import { formatDuration } from '../../model/amounts.js';
import { cut, proxyFailure, silent, unreachable } from './failures.js';
import type { Route } from './route.js';

const CONNECT_TIMEOUT = 10_000;
const KEEP_ALIVE_DELAY = 15_000;

export type HttpRequest = {
  readonly method: 'POST' | 'GET' | 'DELETE';
  readonly url: URL;
  readonly headers: OutgoingHttpHeaders;
  readonly body?: Buffer;
  readonly signal: AbortSignal;
  /** How long the response may take to begin. There is no limit by default. */
  readonly timeout?: number;
  /** Called with true as the request goes out, and with false if the server then turns it away without running it. */
  readonly onSent?: (mayHaveRun: boolean) => void;
};

/** Sends a request once, and resolves when the response begins. It knows whether any byte can have left. */
export function attempt(
  route: Route,
  { method, url, body, signal, timeout, onSent }: Omit<HttpRequest, 'headers'>,
  headers: OutgoingHttpHeaders,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = route.request(url, method, headers);
    let isSent = false;
    const abort = (): unknown => request.destroy();
    const giveUp = (ms: number): void => {
      reject(isSent ? silent(ms) : unreachable(new Error(`no connection within ${formatDuration(ms)}`)));
      abort();
    };
    let timer: NodeJS.Timeout | undefined = setTimeout(giveUp, CONNECT_TIMEOUT, CONNECT_TIMEOUT);
    const sent = (): void => {
      isSent = true;
      clearTimeout(timer);
      timer = timeout ? setTimeout(giveUp, timeout, timeout) : undefined;
      onSent?.(true);
    };
    signal.addEventListener('abort', abort);
    request
      .on('socket', (socket: Socket) => {
        if (request.reusedSocket) return sent();
        socket.setKeepAlive(true, KEEP_ALIVE_DELAY).once('encrypted' in socket ? 'secureConnect' : 'connect', sent);
      })
      .on('response', (response) => {
        clearTimeout(timer);
        if (!route.forwardedBy || response.statusCode !== 407) return resolve(response);
        reject(unreachable(proxyFailure(route.forwardedBy, response.statusCode)));
        abort();
      })
      .on('error', (error) => {
        if (isSent) reject(cut('the connection broke before the reply'));
        else reject(unreachable(route.forwardedBy ? proxyFailure(route.forwardedBy, error) : error));
      })
      .on('close', () => {
        clearTimeout(timer);
        signal.removeEventListener('abort', abort);
      })
      .end(body);
  });
}
