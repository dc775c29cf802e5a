import { isRecord, type UnknownRecord, valueAt } from '../model/record.js';
import { type Bytes, toBuffer } from './bytes.js';
import { parseShallow } from './shallow-json.js';
import { spanAt } from './spans.js';

/** An id as JSON text, so that `1` and `"1"` differ and a 64-bit number keeps every digit. */
export type RpcId = string;

type MethodCall = { readonly method: string; readonly params: unknown; readonly bytes: Bytes };
export type RpcRequest = MethodCall & { readonly kind: 'request'; readonly id: RpcId };
export type RpcNotification = MethodCall & { readonly kind: 'notification' };
export type RpcReply = {
  readonly kind: 'reply';
  readonly id: RpcId;
  readonly failed: boolean;
  /** Missing for a reply too large to be worth parsing on its way through. Use `bodyOf`. */
  readonly body?: UnknownRecord;
  readonly bytes: Bytes;
};
export type RpcMessage = RpcRequest | RpcNotification | RpcReply;

/** The prefix of every id that a wrapper makes up. */
export const OWN_ID_PREFIX = 'mcptether-';
const INTERNAL_ERROR = -32603;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;

/** The id that JSON.parse read as `value`. A number that it may have rounded is taken from the line's text instead. */
function idOf(value: unknown, bytes: Bytes, path: readonly string[]): RpcId {
  if (typeof value !== 'number') return JSON.stringify(value ?? null);
  if (Number.isSafeInteger(value)) return String(value);
  const text = toBuffer(bytes).toString('latin1');
  const span = spanAt(text, path);
  return span ? text.slice(span.start, span.end) : String(value);
}

export function idInParams(message: RpcRequest | RpcNotification, ...path: readonly string[]): RpcId {
  return idOf(valueAt(message.params, ...path), message.bytes, ['params', ...path]);
}

const ID_PATH = ['id'];

export function toMessage(body: unknown, bytes: Bytes, needsVersion: boolean): RpcMessage | undefined {
  if (!isRecord(body) || (needsVersion && body.jsonrpc !== '2.0')) return undefined;
  const { id, method, params } = body;
  if (typeof method === 'string') {
    return id === undefined
      ? { kind: 'notification', method, params, bytes }
      : { kind: 'request', id: idOf(id, bytes, ID_PATH), method, params, bytes };
  }
  if (!('result' in body || 'error' in body)) return undefined;
  const failed = body.error !== undefined && body.error !== null;
  return { kind: 'reply', id: idOf(id, bytes, ID_PATH), failed, body, bytes };
}

function bodyOf(reply: RpcReply): unknown {
  return reply.body ?? parseShallow(toBuffer(reply.bytes).toString());
}

export function resultOf(reply: RpcReply): unknown {
  return valueAt(bodyOf(reply), 'result');
}

export function errorCodeOf(reply: RpcReply): unknown {
  return valueAt(bodyOf(reply), 'error', 'code');
}

export function errorTextOf(reply: RpcReply): string {
  const text = valueAt(bodyOf(reply), 'error', 'message');
  return typeof text === 'string' ? text : 'an error without a message';
}

/** The same line with another id, and every other byte as it was. */
export function withId(bytes: Bytes, id: RpcId, path: readonly string[] = ID_PATH): Bytes {
  const line = toBuffer(bytes);
  const span = spanAt(line.toString('latin1'), path);
  return span ? [Buffer.concat([line.subarray(0, span.start), Buffer.from(id), line.subarray(span.end)])] : bytes;
}

/** Builds a message from its members as JSON text. JSON.stringify cannot be used, as it would round a 64-bit id. */
export function encodeMessage(members: string): Bytes {
  return [Buffer.from(`{"jsonrpc":"2.0",${members}}\n`)];
}

export function errorReply(id: RpcId, message: string, code = INTERNAL_ERROR): Bytes {
  return encodeMessage(`"id":${id},"error":${JSON.stringify({ code, message })}`);
}

export function failedReply(id: RpcId, message: string, code = INTERNAL_ERROR): RpcReply {
  return { kind: 'reply', id, failed: true, body: { error: { code, message } }, bytes: errorReply(id, message, code) };
}

export function resultReply(id: RpcId, result: unknown): RpcReply {
  const bytes = encodeMessage(`"id":${id},"result":${JSON.stringify(result)}`);
  return { kind: 'reply', id, failed: false, body: { result }, bytes };
}

export function cancellation(id: RpcId, reason: string): Bytes {
  return encodeMessage(
    `"method":"notifications/cancelled","params":{"requestId":${id},"reason":${JSON.stringify(reason)}}`,
  );
}
