// What a client or a probe says about a server. In the server's own stderr these would be about something else.
import type { CausePattern } from './patterns.js';

const status = (codes: string): RegExp => new RegExp(`\\b(?:HTTP|status(?: code)?)[ :(]{1,3}(?:${codes})\\b`);

export const TOKEN_REJECTED = {
  cause: 'token-rejected',
  summary: 'token rejected',
  remedy:
    "Renew the token in the entry's headers, or the variable that it comes from, then reconnect. Logging in does not help.",
} as const;

/** The header of the Language Server Protocol's framing, which some servers take MCP's stdio transport to have. */
export const CONTENT_LENGTH_HEADER = /(?:^|: |})Content-Length: ?\d+\s*$/i;

export const CONTENT_LENGTH_FRAMING = {
  cause: 'protocol',
  summary: 'Content-Length framing',
  remedy:
    'MCP on stdio is one JSON message a line, with no Content-Length header. Change the server to read and write that.',
} as const;

/** These say more than a pattern of the server's that matches the same line. */
export const FIRST_CLIENT_PATTERNS: readonly CausePattern[] = [
  { ...TOKEN_REJECTED, pattern: /rejected the configured \S+ header/, remedy: () => TOKEN_REJECTED.remedy },
  {
    cause: 'login-needed',
    summary: 'login needed',
    pattern: /(?:HTTP|status|code)\W{1,3}401\b|\bUnauthorized|invalid_(?:grant|token)|token (?:has )?expired/i,
    remedy: () => "Log in again from the client (/mcp in Claude Code), or renew the token in the server's entry.",
  },
];

/** For a server that is reached over HTTP. */
export const REMOTE_PATTERNS: readonly CausePattern[] = [
  {
    cause: 'connection-reset',
    summary: 'connection reset',
    pattern: /ECONNRESET|\bEPIPE\b|connection reset|socket hang up|other side closed|socket connection was closed/i,
    remedy: () =>
      "The server, or a proxy in front of it, dropped the connection. Read their logs for a restart or a time limit, and check the URL's port and whether it needs https://.",
  },
];

export const CLIENT_PATTERNS: readonly CausePattern[] = [
  { ...CONTENT_LENGTH_FRAMING, pattern: CONTENT_LENGTH_HEADER, remedy: () => CONTENT_LENGTH_FRAMING.remedy },
  {
    cause: 'stdout-noise',
    summary: 'other output on stdout',
    pattern: /non-JSON|is not valid JSON|Invalid JSON-RPC message|without a JSON-RPC message|stdout overflow/,
    remedy: () => 'Stdout carries the protocol. Send logs and banners to stderr.',
  },
  {
    cause: 'http-error',
    summary: 'rate limited',
    pattern: status('429'),
    remedy: () => 'The server limits requests. Wait and reconnect, start fewer agents at once, or raise your quota.',
  },
  {
    cause: 'http-error',
    summary: 'server unavailable',
    pattern: status('50[234]|52\\d'),
    remedy: () =>
      'The URL is reached, but the server behind it is down or overloaded. Start it or wait, then reconnect.',
  },
  {
    cause: 'http-error',
    summary: 'server error',
    pattern: status('5\\d\\d'),
    remedy: () => "The server failed on the request. Read the server's own log, then reconnect.",
  },
  {
    cause: 'http-error',
    summary: 'access forbidden',
    pattern: status('403'),
    remedy: () => 'Give the entry an Authorization header, or check which addresses and Host names the server allows.',
  },
  {
    cause: 'protocol',
    summary: 'no MCP endpoint at this URL',
    pattern: new RegExp(`${status('40[45]').source}|content type: text/html`),
    remedy: () => "Correct the URL's path. An MCP endpoint often ends in /mcp, or in /sse for the older transport.",
  },
  {
    cause: 'protocol',
    summary: 'protocol error',
    pattern: /MCP error -(?!3200[01])\d+/,
    remedy: () => 'The server answered with this error of its own. Fix what it names, or read its log.',
  },
  {
    cause: 'protocol',
    summary: 'protocol error',
    pattern: /protocol version|\bHTTP [34]\d\d\b|not an MCP/i,
    remedy: () => "Check that the entry's command or URL is an MCP server, and read that server's own log.",
  },
];
