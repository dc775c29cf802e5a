import type { IncomingMessage } from 'node:http';
import type { Bytes } from '../../protocol/bytes.js';
import { type BodyReader, isEventStream, type StreamPosition } from './bodies.js';
import type { HeaderTable } from './entry-headers.js';
import { unusable } from './failures.js';
import type { HttpLink } from './link.js';
import type { StatelessHeaders } from './stateless-headers.js';

/** A legacy session, as the server's reply to `initialize` gave it. */
export type HttpSession = {
  /** Its id, if the server gave it one, and its protocol version. */
  readonly headers: HeaderTable;
  readonly initializeReply: Bytes;
  /** Of the stream on which the server sends messages of its own accord. */
  readonly position: StreamPosition;
};

/** What we hold for a remote server from one run to the next. */
export type RemoteServer = {
  readonly link: HttpLink;
  readonly bodies: BodyReader;
  readonly statelessHeaders: StatelessHeaders;
  /** How long it may take to answer a handshake or a check. 0: no limit. */
  readonly timeout: number;
  /** It outlasts an outage, since the fault may be the network's and the server may still have it. */
  session?: HttpSession;
};

/** Opens an event stream with GET, from where it had got to. */
export async function openStream(
  { link }: RemoteServer,
  request: { readonly headers?: HeaderTable; readonly signal: AbortSignal; readonly timeout?: number },
  { lastEventId }: StreamPosition = {},
): Promise<IncomingMessage> {
  const headers = {
    ...request.headers,
    accept: 'text/event-stream',
    ...(lastEventId && { 'last-event-id': lastEventId }),
  };
  const response = await link.request({ ...request, method: 'GET', url: link.url, headers });
  if (isEventStream(response)) return response;
  response.destroy();
  throw unusable('its answer to GET is not an event stream');
}
