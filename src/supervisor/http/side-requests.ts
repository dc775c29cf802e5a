// Requests that the HTTP transport makes for itself. The session sees neither them nor their replies.
import { once } from 'node:events';
import { isRecord, type UnknownRecord } from '../../model/record.js';
import { statelessHello, statelessParams } from '../../protocol/eras.js';
import {
  encodeMessage,
  METHOD_NOT_FOUND,
  OWN_ID_PREFIX,
  type RpcReply,
  type RpcRequest,
  resultOf,
} from '../../protocol/message.js';
import { MAX_PAGES, nextCursorOf } from '../../protocol/paging.js';
import { toLine } from './bodies.js';
import { errorCodeOf, Exchange, framesIn } from './exchange.js';
import { HttpRefusal, silent } from './failures.js';
import type { HttpSession, RemoteServer } from './remote-server.js';

const TIMEOUT = 5000;
let count = 0;

const timeoutFor = ({ timeout }: RemoteServer): number => Math.min(TIMEOUT, timeout || TIMEOUT);

/** The error in a refusal's body, if that is a proper reply to this request. */
export function replyIn({ body }: HttpRefusal, { message }: Exchange): RpcReply | undefined {
  const [frame] = framesIn('server', toLine(body));
  return frame?.kind === 'reply' && message.kind === 'request' && frame.id === message.id ? frame : undefined;
}

/** Resolves to undefined if no reply comes in time. */
async function ask(
  server: RemoteServer,
  session: HttpSession | undefined,
  method: string,
  params?: UnknownRecord,
): Promise<RpcReply | undefined> {
  const id = `"${OWN_ID_PREFIX}http-${++count}"`;
  const bytes = encodeMessage(`"id":${id},${JSON.stringify({ method, params }).slice(1, -1)}`);
  const exchange = new Exchange({ kind: 'request', id, method, params, bytes });
  const headers = session?.headers ?? server.statelessHeaders.of(exchange.message) ?? {};
  const timer = setTimeout(() => exchange.abort(), timeoutFor(server));
  let reply: RpcReply | undefined;
  try {
    const response = await server.link.request(exchange.toPost(server.link.url, headers, 0));
    await server.bodies.messages(response, {}, (line) => {
      reply ??= framesIn('server', line).find((frame) => frame.kind === 'reply');
      if (reply) exchange.abort();
    });
  } catch (error) {
    if (error instanceof HttpRefusal) reply = replyIn(error, exchange);
    if (!exchange.signal.aborted && errorCodeOf(reply) !== METHOD_NOT_FOUND) throw error;
  } finally {
    clearTimeout(timer);
  }
  return reply;
}

/**
 * Whether a refusal may mean that the server does not know the session. The protocol says 404. Servers copied from the
 * TypeScript SDK's examples say 400, and others name the session under a status of their own choice.
 */
export function mayBeForgotten({ status, body }: HttpRefusal): boolean {
  return status === 400 || status === 404 || (status < 500 && /session/i.test(body));
}

/** Pings the server in a session. Throws if the server cannot be asked. */
export async function checkSession(
  server: RemoteServer,
  session: HttpSession,
): Promise<'known' | 'forgotten' | 'silent'> {
  try {
    return (await ask(server, session, 'ping')) ? 'known' : 'silent';
  } catch (error) {
    if (error instanceof HttpRefusal && mayBeForgotten(error)) return 'forgotten';
    throw error;
  }
}

/**
 * The same after an outage, where silence may be the link's or the session's. Only if the server answers outside the
 * session, and still not inside it, is the session at fault.
 */
export async function isSessionKept(server: RemoteServer, session: HttpSession): Promise<boolean> {
  const state = await checkSession(server, session);
  if (state !== 'silent') return state === 'known';
  const answer = await ask(server, undefined, 'ping').catch((error: unknown) => {
    if (error instanceof HttpRefusal && !error.isOutage) return error;
    throw error;
  });
  if (!answer) throw silent(timeoutFor(server));
  return (await checkSession(server, session)) === 'known';
}

/** Lists the tools, to learn which of their arguments a stateless server wants as headers. */
export async function learnHeaderArguments(server: RemoteServer, { params }: RpcRequest): Promise<void> {
  const hello = statelessHello(params);
  let cursor: string | undefined;
  for (let page = 0; hello && page < MAX_PAGES; page += 1) {
    const reply = await ask(server, undefined, 'tools/list', statelessParams(hello, { cursor }));
    const result = reply && resultOf(reply);
    server.statelessHeaders.learn(result);
    cursor = isRecord(result) ? nextCursorOf(result, 'stateless') : undefined;
    if (cursor === undefined) return;
  }
}

/** Tells the server that the session is over. It need not agree, or be there. */
export async function endSession(server: RemoteServer, timeout: number): Promise<void> {
  const { link, session } = server;
  server.session = undefined;
  if (!session?.headers['mcp-session-id']) return;
  const signal = AbortSignal.timeout(timeout);
  const request = link.request({ method: 'DELETE', url: link.url, headers: session.headers, signal });
  await Promise.race([Promise.allSettled([request]), once(signal, 'abort')]);
}
