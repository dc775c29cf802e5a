// What a tool call's error says about the connection. Many servers send a tool's ordinary failure as a JSON-RPC error.

export type CallError =
  /** The call never reached the tool. `words` are the part that shows it, which holds no argument or result. */
  | { readonly kind: 'link'; readonly words: string }
  | { readonly kind: 'timeout' }
  /** The server understood the call and turned down its name or its arguments. */
  | { readonly kind: 'request' }
  | { readonly kind: 'cancelled' }
  | { readonly kind: 'other' };

/** The words of the MCP SDKs and bridges. A bare "fetch failed" is left out: a tool that fetches may say it. */
const LINK = new RegExp(
  [
    /(?:Streamable HTTP error: )?Error POSTing to endpoint.{0,160}/,
    /(?:Streamable HTTP|SSE) error.{0,160}/,
    /^E[A-Z]+: Unable to connect/,
    /^The socket connection was closed unexpectedly/,
    /^(?:MCP error -?\d+: )?Not connected$/,
    /Received request before initialization was complete/,
    // The Python SDK's answer to a request in a session that never shook hands.
    /^(?:MCP error -32602: )?Invalid request parameters$/,
    /Server not initialized/,
    /No valid session ID|^(?:MCP error -?\d+: )?Session (?:not found|terminated)$/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const TIMEOUT = /^(?:MCP error -32001: )?Request timed out|^timed out/i;
const REQUEST = /-32602|invalid (?:argument|param|input)|validation (?:error|failed)|unknown tool|tool \S+ not found/i;
const CANCELLED = /AbortError|was aborted|\bcancell?ed\b|interrupted/i;

/** A session that was refused or never began. An outage has other statuses, and may pass. */
const NO_SESSION = /\b(?:HTTP|status|code)\W{1,3}40[04]\b|\bsession\b|Not connected$|initiali[sz]/i;
/** The TypeScript SDK's words for a message about a call that it has given up on. */
const LATE_MESSAGE = /^Received a (?:progress notification|response) for an unknown/;

/** `words` are those of a `link` error. */
export const showsNoSession = (words: string): boolean => NO_SESSION.test(words);

export const isLateMessage = (text: string): boolean => LATE_MESSAGE.test(text);

export function readCallError(text: string): CallError {
  const words = LINK.exec(text)?.[0];
  if (words) return { kind: 'link', words };
  if (TIMEOUT.test(text)) return { kind: 'timeout' };
  if (REQUEST.test(text)) return { kind: 'request' };
  return { kind: CANCELLED.test(text) ? 'cancelled' : 'other' };
}
