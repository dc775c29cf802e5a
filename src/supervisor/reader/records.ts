// Parses what a wrapper writes to its journal and socket. The wrapper may be of an older or a newer release, and a
// journal may be damaged, so unknown fields are ignored and a bad value loses as little around it as possible.
import * as z from 'zod/mini';
import { CAUSES } from '../../model/cause.js';
import {
  JOURNAL_VERSION,
  type JournalEntry,
  type JournalHeader,
  LATENCY_BOUNDS,
  type RestartResult,
  type ToolsAnswer,
  WRAPPER_EVENT_KINDS,
  WRAPPER_STATES,
} from '../../model/journal.js';
import { parseJson, stringsOf } from '../../model/record.js';
import { oneLine, plain } from '../../model/text.js';
import { cleanedText, ifValid } from '../../model/schema-parts.js';

/** The end of the year 9999. A later time has no ISO form that a snapshot accepts. */
const MAX_TIME = 253_402_300_799_999;
const MAX_MESSAGE_LENGTH = 1000;
const UNREADABLE = 'its wrapper gave an answer that this release cannot read';

/** A count, a pid or a time. */
const amount = z.number().check(z.minimum(0), z.maximum(MAX_TIME));
const counter = z.catch(amount, 0);
const label = cleanedText((text) => oneLine(text));
const message = cleanedText((text) => oneLine(text, MAX_MESSAGE_LENGTH));

const headerSchema = z.object({
  version: z.literal(JOURNAL_VERSION),
  wrapper: z.object({
    id: z.string(),
    name: label,
    pid: amount,
    parentPid: amount,
    cwd: cleanedText((path) => plain(path)),
    startedAt: amount,
  }),
  procStart: z.catch(z.nullable(z.string()), null),
});

/** An event of an unknown kind does not fit, and is skipped: there is no telling how serious it is. */
const entrySchema = z.object({
  seq: amount,
  at: amount,
  kind: z.enum(WRAPPER_EVENT_KINDS),
  message,
  cause: ifValid(z.enum(CAUSES)),
  remedy: ifValid(message),
  tools: ifValid(z.array(label)),
  agent: ifValid(
    z.object({
      agentPid: amount,
      agentKey: ifValid(label),
      sessionId: ifValid(label),
      project: message,
      client: ifValid(label),
    }),
  ),
  isKept: ifValid(z.boolean()),
});

const labels = z.array(label);
const evidenceSchema = z.object({
  handshake: ifValid(
    z.object({
      at: amount,
      ms: counter,
      clientName: ifValid(label),
      protocolVersion: ifValid(label),
      capabilities: ifValid(labels),
      error: ifValid(message),
    }),
  ),
  tools: ifValid(
    z.object({
      at: amount,
      ms: counter,
      names: labels,
      isComplete: z.boolean(),
      error: ifValid(message),
      changed: ifValid(z.object({ at: amount, added: labels, removed: labels })),
    }),
  ),
  workedAt: ifValid(amount),
  callSince: ifValid(amount),
  failures: ifValid(z.object({ calls: counter, checks: counter, since: amount, at: amount, message })),
});

const statusSchema = z.object({
  state: ifValid(z.enum(WRAPPER_STATES)),
  asleep: ifValid(z.boolean()),
  reloadError: ifValid(message),
  since: counter,
  serverPid: z.catch(z.nullable(amount), null),
  restarts: counter,
  restartsByCause: z.catch(z.record(label, counter), {}),
  failedStarts: counter,
  calls: z.object({
    inFlight: counter,
    total: counter,
    failed: counter,
    latencyMs: z.catch(z.nullable(amount), null),
    seconds: counter,
    buckets: z.pipe(
      z.catch(z.array(counter), []),
      z.transform((counts) => LATENCY_BOUNDS.map((_, index) => counts[index] ?? 0)),
    ),
  }),
  noise: counter,
  dropped: counter,
  stderr: z.pipe(
    z.catch(z.array(z.unknown()), []),
    z.transform((lines) => stringsOf(lines).map((line) => plain(line))),
  ),
  evidence: ifValid(evidenceSchema),
});

const socketMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('hello'), header: ifValid(headerSchema) }),
  z.object({ type: z.literal('event'), entry: ifValid(entrySchema) }),
  z.object({ type: z.literal('fetched'), pages: z.array(z.array(z.unknown())) }),
  z.object({ type: z.literal('status'), status: ifValid(statusSchema) }),
  z.object({ type: z.literal('answer'), ask: z.number(), answer: z.optional(z.unknown()) }),
]);

const toolListSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('listed'), edition: counter, tools: z.array(z.unknown()) }),
  z.object({ kind: z.literal('unchanged') }),
]);
const failureSchema = z.object({ message });
const restartSchema = z.object({
  ok: z.catch(z.boolean(), false),
  message: z.catch(message, UNREADABLE),
  lostCalls: counter,
});

/** A `ControlMessage` as read. A part that cannot be read is undefined. */
export type ReceivedMessage = z.output<typeof socketMessageSchema> | { readonly type: 'unknown' };

export function parseSocketMessage(line: string): ReceivedMessage {
  return socketMessageSchema.safeParse(parseJson(line)).data ?? { type: 'unknown' };
}

export function parseToolsAnswer(answer: unknown): ToolsAnswer {
  const list = toolListSchema.safeParse(answer).data;
  return list ?? { kind: 'failed', message: failureSchema.safeParse(answer).data?.message ?? UNREADABLE };
}

export function parseRestartAnswer(answer: unknown): RestartResult {
  return restartSchema.safeParse(answer).data ?? { ok: false, message: UNREADABLE, lostCalls: 0 };
}

/** Skips any damaged line, such as one cut short by a full disk. Undefined if the header cannot be read. */
export function parseJournal(text: string): { header: JournalHeader; entries: JournalEntry[] } | undefined {
  const [first = '', ...rest] = text.split('\n').filter((line) => line !== '');
  const header = headerSchema.safeParse(parseJson(first)).data;
  return header && { header, entries: rest.flatMap((line) => entrySchema.safeParse(parseJson(line)).data ?? []) };
}
