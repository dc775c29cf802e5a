// What a probe saw, kept apart from what a client would make of it.
import type { UnknownRecord } from './record.js';

/** The server's answer to `initialize`, or to `server/discover` in the stateless era. */
export type ProbedHandshake = {
  /** As the server sent it. */
  readonly result: UnknownRecord;
  readonly protocolVersion: string;
  readonly capabilities?: UnknownRecord;
  /** From the start of the probe. */
  readonly ms: number;
};

export type HttpFacts = {
  /** The status of the last answer that decided the probe's outcome. Undefined if nothing answered. */
  readonly status?: number;
  /** The origins that it was redirected to, in order, followed or not. */
  readonly redirects: readonly string[];
  /** How many requests were sent again after a 429 or a 5xx. */
  readonly retries: number;
};

/** The server's own text, unmasked. */
export type ProbeFacts = {
  readonly handshake?: ProbedHandshake;
  /** From the start of the probe to the last page. Undefined unless the list is whole. */
  readonly listMs?: number;
  /** The tool definitions of each page that arrived, as sent. */
  readonly pages: readonly (readonly unknown[])[];
  readonly http?: HttpFacts;
};

/** How a client connects to a remote server, which a probe imitates. */
export type HttpBehaviour = {
  /** It connects through a passing 429 or 5xx. */
  readonly retriesWhenBusy: boolean;
  /** The statuses that it takes as a request to log in, when the entry gives no credentials. */
  readonly logsInOn?: readonly number[];
  readonly followsOtherOrigins: boolean;
  /** It tries the older SSE transport when a server turns down Streamable HTTP. */
  readonly fallsBackToSse: boolean;
  /** It tries Streamable HTTP for an SSE entry too. */
  readonly triesHttpForSse?: boolean;
  /** What an entry must have to ask for each transport, where that is not `"type": "http"` or `"type": "sse"`. */
  readonly asksFor?: { readonly http: string; readonly sse: string };
};
