// Says what a line is: a message, a batch, messages with text stuck to them, or something that cannot be delivered.
import { parseJson } from '../model/record.js';
import { type Bytes, toBuffer } from './bytes.js';
import { type LineEnds, lineEnds, LineSplitter } from './lines.js';
import { type RpcId, type RpcMessage, OWN_ID_PREFIX, toMessage } from './message.js';
import { parseShallow } from './shallow-json.js';
import { elements, leadingMembers, otherEnd, type JsonSpan, skipSpace, trailingMembers } from './spans.js';

/** Above this size a reply is routed by its two ends, and not parsed. */
const MAX_PARSED_BYTES = 64 * 1024;
const LINE_FEED = Buffer.from('\n');
/** How a message or a batch starts. Other lines are not parsed: the error that it throws would be most of their cost. */
const MESSAGE_START = /^\s*(?:\[[^{]*)?\{\s*["}]/;
/** Text with none of these holds no message, whole or broken. A key may be spelt with escapes. */
const PROTOCOL_SIGN = /jsonrpc|"result"|\\u00/;

export type BatchFrame = { readonly kind: 'batch'; readonly messages: readonly RpcMessage[]; readonly bytes: Bytes };
export type TextFrame = { readonly kind: 'text'; readonly bytes: Bytes };
export type UndeliverableFrame = {
  readonly kind: 'oversize' | 'malformed';
  readonly size: number;
  /** What it was meant to be, as far as its ends tell. */
  readonly role: RpcMessage['kind'];
  readonly id: RpcId | undefined;
};
export type Frame = RpcMessage | BatchFrame | TextFrame | UndeliverableFrame;

type Envelope = {
  readonly role: RpcMessage['kind'];
  readonly id: RpcId | undefined;
  /** It says that it is JSON-RPC. */
  readonly hasVersion: boolean;
  /** The key of the member that fills the middle, if the two ends fit together as one object. */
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
  const { role, id, hasVersion: marked, largeKey: bulk } = readEnvelope(lineEnds(bytes, size));
  if (role !== 'reply' || id === undefined || !marked || (bulk !== 'result' && bulk !== 'error')) return undefined;
  return { kind: 'reply', id, failed: bulk === 'error', bytes };
}

function lineFromSpan(line: Buffer, { start, end }: JsonSpan): Bytes {
  return [Buffer.concat([line.subarray(start, end), LINE_FEED])];
}

/** A server's structured log line may have a `method` or an `error` too, so its messages must carry the mark. */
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

/** A server that prints `received {…}` is quoting the client, not asking it. */
function isQuoted(frame: RpcMessage | BatchFrame): boolean {
  if (frame.kind === 'batch') return frame.messages.some(isQuoted);
  if (frame.kind === 'notification') return /^notifications\/(?:initialized|roots\/)/.test(frame.method);
  if (frame.kind === 'reply') return false;
  return frame.id.startsWith(`"${OWN_ID_PREFIX}`) || !/^(?:ping$|roots\/|sampling\/|elicitation\/)/.test(frame.method);
}

/** Takes whole messages off the end and the front of a line. Seen from the end, text in front cannot mislead. */
function splitMixedLine(line: Buffer): Frame[] {
  const text = line.toString('latin1');
  const take = (from: number, step: 1 | -1): (JsonSpan & { frame: Frame }) | undefined => {
    const to = (step === 1 ? /[{[]/ : /[}\]]/).test(text[from] ?? '') ? otherEnd(text, from, step) : -1;
    const span = { start: Math.min(from, to), end: Math.max(from, to) + 1 };
    const frame = to < 0 ? undefined : parse(lineFromSpan(line, span), true);
    return frame && !isQuoted(frame) ? { ...span, frame } : undefined;
  };
  const before: Frame[] = [];
  const after: Frame[] = [];
  let start = text.startsWith('\xef\xbb\xbf') ? 3 : 0;
  let end = text.length;
  if (!PROTOCOL_SIGN.test(text))
    return /\S/.test(text.slice(start)) ? [{ kind: 'text', bytes: [line.subarray(start)] }] : [];
  for (let found; (found = take(skipSpace(text, end - 1, -1), -1)); end = found.start) after.push(found.frame);
  for (let found; (found = take(skipSpace(text, start, 1), 1)) && found.end <= end; start = found.end) {
    before.push(found.frame);
  }
  const rest = line.subarray(start, end);
  return [...before, ...(/\S/.test(text.slice(start, end)) ? [classifyRest(rest)] : []), ...after.reverse()];
}

/** A broken reply holds a tool's result, so it must not be logged as text; and its request needs an answer. */
function classifyRest(rest: Buffer): Frame {
  const edges = lineEnds([rest], rest.length);
  const { role, id, hasVersion: marked } = readEnvelope(edges);
  const isBroken = (marked && role === 'reply') || /^\s*\{\s*"(?:jsonrpc|result)"/.test(edges.head);
  return isBroken ? { kind: 'malformed', size: rest.length, role, id } : { kind: 'text', bytes: [rest] };
}

/** Whatever a client sends is the server's to judge, so its lines are never taken apart. */
export function frameReader(
  side: 'client' | 'server',
  limit: () => number,
  deliver: (frame: Frame) => void,
): LineSplitter {
  return new LineSplitter(limit, {
    line(bytes, size) {
      const frame = (size > MAX_PARSED_BYTES ? largeReply(bytes, size) : undefined) ?? parse(bytes, side === 'server');
      if (frame) deliver(frame);
      else if (side === 'client') deliver({ kind: 'text', bytes });
      else for (const part of splitMixedLine(toBuffer(bytes))) deliver(part);
    },
    overflow(edges, size) {
      const { role, id } = readEnvelope(edges);
      deliver({ kind: 'oversize', size, role, id });
    },
  });
}
