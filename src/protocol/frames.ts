// JSON-RPC framing for stdio. Classifies each line as a message, a batch, plain text, or a message that cannot be
// delivered, and recovers messages that a server has printed on the same line as other text.
import { parseJson } from '../model/record.js';
import { type Bytes, toBuffer } from './bytes.js';
import { type LineEnds, lineEnds, LineSplitter } from './lines.js';
import { type RpcId, type RpcMessage, OWN_ID_PREFIX, toMessage } from './message.js';
import { parseShallow } from './shallow-json.js';
import { elements, leadingMembers, otherEnd, type JsonSpan, skipSpace, trailingMembers } from './spans.js';

/** A larger reply is not parsed: only its two ends are read, to find its id. */
const MAX_PARSED_BYTES = 64 * 1024;
const LINE_FEED = Buffer.from('\n');
/**
 * How a message or a batch starts. Other lines skip JSON.parse, whose exceptions would make a flood of log lines slow.
 */
const MESSAGE_START = /^\s*(?:\[[^{]*)?\{\s*["}]/;
/** Text that matches none of these holds no message, whole or broken. `\u00` allows for a key written with escapes. */
const MAY_HOLD_MESSAGE = /jsonrpc|"result"|\\u00/;

export type BatchFrame = { readonly kind: 'batch'; readonly messages: readonly RpcMessage[]; readonly bytes: Bytes };
export type TextFrame = { readonly kind: 'text'; readonly bytes: Bytes };
export type UndeliverableFrame = {
  readonly kind: 'oversize' | 'malformed';
  readonly size: number;
  /** The kind of message that it seems to be, judged by its two ends. */
  readonly role: RpcMessage['kind'];
  readonly id: RpcId | undefined;
};
export type RpcFrame = RpcMessage | BatchFrame | TextFrame | UndeliverableFrame;

/** What can be read of a message from the two ends of its line. */
type Envelope = {
  readonly role: RpcMessage['kind'];
  readonly id: RpcId | undefined;
  /** It has `"jsonrpc": "2.0"`. */
  readonly hasVersion: boolean;
  /** The key of the large member between the two ends, if they fit together as one object. */
  readonly largeKey: string | undefined;
};

function readEnvelope({ head, tail }: LineEnds): Envelope {
  const fillsLine = leadingMembers(head, 0).cut !== undefined;
  const opening = fillsLine ? 0 : head.search(/\{\s*"(?:jsonrpc|id|method|params|result|error)"/);
  const { whole: first, cut } = leadingMembers(head, opening);
  const last = trailingMembers(tail);
  const textOf = (text: string, span?: JsonSpan): string | undefined =>
    span && Buffer.from(text.slice(span.start, span.end), 'latin1').toString();
  const member = (key: string): string | undefined => textOf(tail, last.get(key)) ?? textOf(head, first.get(key));
  const raw = member('id');
  const value = parseJson(raw ?? '');
  const id = typeof value === 'string' || Number.isSafeInteger(value) ? JSON.stringify(value) : raw;
  const fits = opening === 0 && /\}\s*$/.test(tail) && ![...first.keys()].some((key) => last.has(key));
  return {
    role: member('method') === undefined ? 'reply' : id === undefined ? 'notification' : 'request',
    id: typeof value === 'string' || typeof value === 'number' ? id : undefined,
    hasVersion: member('jsonrpc') === '"2.0"',
    largeKey: fits ? cut : undefined,
  };
}

function largeReply(bytes: Bytes, size: number): RpcMessage | undefined {
  const { role, id, hasVersion, largeKey } = readEnvelope(lineEnds(bytes, size));
  if (role !== 'reply' || id === undefined || !hasVersion || (largeKey !== 'result' && largeKey !== 'error'))
    return undefined;
  return { kind: 'reply', id, failed: largeKey === 'error', bytes };
}

function lineFromSpan(line: Buffer, { start, end }: JsonSpan): Bytes {
  return [Buffer.concat([line.subarray(start, end), LINE_FEED])];
}

/**
 * `needsVersion` demands `"jsonrpc": "2.0"`. It is set for servers, whose JSON log lines may have a `method` or an
 * `error` too.
 */
function parse(bytes: Bytes, needsVersion: boolean): RpcMessage | BatchFrame | undefined {
  const line = toBuffer(bytes);
  const text = line.toString();
  if (!MESSAGE_START.test(text)) return undefined;
  const body = parseShallow(text);
  if (!Array.isArray(body)) return toMessage(body, bytes, needsVersion);
  const spans = elements(line.toString('latin1'));
  const messages = spans.flatMap((span, at) => toMessage(body[at], lineFromSpan(line, span), needsVersion) ?? []);
  return messages.length > 0 ? { kind: 'batch', messages, bytes } : undefined;
}

/** Whether only a client sends such a message. A server that logs `received {…}` is quoting it, not sending it. */
function isQuoted(frame: RpcMessage | BatchFrame): boolean {
  if (frame.kind === 'batch') return frame.messages.some(isQuoted);
  if (frame.kind === 'notification') return /^notifications\/(?:initialized|roots\/)/.test(frame.method);
  if (frame.kind === 'reply') return false;
  return frame.id.startsWith(`"${OWN_ID_PREFIX}`) || !/^(?:ping$|roots\/|sampling\/|elicitation\/)/.test(frame.method);
}

/**
 * Splits a line into the whole messages at its end and start, and the text between. The end is read first, backwards,
 * so that a stray quote or brace in the text cannot confuse it.
 */
function splitMixedLine(line: Buffer): RpcFrame[] {
  const text = line.toString('latin1');
  const take = (from: number, step: 1 | -1): (JsonSpan & { frame: RpcFrame }) | undefined => {
    const to = (step === 1 ? /[{[]/ : /[}\]]/).test(text[from] ?? '') ? otherEnd(text, from, step) : -1;
    const span = { start: Math.min(from, to), end: Math.max(from, to) + 1 };
    const frame = to < 0 ? undefined : parse(lineFromSpan(line, span), true);
    return frame && !isQuoted(frame) ? { ...span, frame } : undefined;
  };
  const before: RpcFrame[] = [];
  const after: RpcFrame[] = [];
  let start = text.startsWith('\xef\xbb\xbf') ? 3 : 0;
  let end = text.length;
  if (!MAY_HOLD_MESSAGE.test(text))
    return /\S/.test(text.slice(start)) ? [{ kind: 'text', bytes: [line.subarray(start)] }] : [];
  for (let found; (found = take(skipSpace(text, end - 1, -1), -1)); end = found.start) after.push(found.frame);
  for (let found; (found = take(skipSpace(text, start, 1), 1)) && found.end <= end; start = found.end) {
    before.push(found.frame);
  }
  const rest = line.subarray(start, end);
  return [...before, ...(/\S/.test(text.slice(start, end)) ? [classifyRest(rest)] : []), ...after.reverse()];
}

/**
 * Tells a broken reply from plain text. A reply may hold a tool's result, so it must not be logged, and its request
 * needs an answer.
 */
function classifyRest(rest: Buffer): RpcFrame {
  const ends = lineEnds([rest], rest.length);
  const { role, id, hasVersion } = readEnvelope(ends);
  const isBroken = (hasVersion && role === 'reply') || /^\s*\{\s*"(?:jsonrpc|result)"/.test(ends.head);
  return isBroken ? { kind: 'malformed', size: rest.length, role, id } : { kind: 'text', bytes: [rest] };
}

/**
 * Reads one side's stream into frames. A client's invalid line is passed on whole as text, for the server to reject.
 */
export function frameReader(
  side: 'client' | 'server',
  limit: () => number,
  deliver: (frame: RpcFrame) => void,
): LineSplitter {
  return new LineSplitter(limit, {
    line(bytes, size) {
      const frame = (size > MAX_PARSED_BYTES ? largeReply(bytes, size) : undefined) ?? parse(bytes, side === 'server');
      if (frame) deliver(frame);
      else if (side === 'client') deliver({ kind: 'text', bytes });
      else for (const part of splitMixedLine(toBuffer(bytes))) deliver(part);
    },
    overflow(ends, size) {
      const { role, id } = readEnvelope(ends);
      deliver({ kind: 'oversize', size, role, id });
    },
  });
}
