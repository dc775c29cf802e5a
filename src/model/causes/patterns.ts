// The error texts by which each cause is recognised, and the advice for it.
import type { Cause } from '../cause.js';

export type CausePattern = {
  readonly cause: Cause;
  readonly summary: string;
  readonly pattern: RegExp;
  /** Gets the line that matched, followed by the rest of the report, to pick a name or a port from. */
  readonly remedy: (report: string) => string;
  /** For an error whose reason is spread over several lines. Gets the same text. */
  readonly evidence?: (report: string) => string | undefined;
};

export const firstCapture = (text: string, ...patterns: RegExp[]): string | undefined =>
  patterns.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);

export function npxRemedy(report: string): string {
  const folder = firstCapture(report, /(?<![^\s'"(:])\/*(\/[^\s'":]*_npx\/[0-9a-f]+)/, /(_npx\/[0-9a-f]+)/);
  return `An interrupted install left the cache half-written. Remove ${folder ?? 'that _npx folder'}, and only that folder, then start the server again.`;
}

function moduleRemedy(report: string): string {
  if (report.includes("No module named 'mcp.server.fastmcp'"))
    return 'Version 2 of the Python mcp package has no mcp.server.fastmcp. Pin "mcp<2" (with uvx: --with "mcp<2").';
  if (report.includes('attempted relative import'))
    return 'The file is part of a package. Start it with python -m and its dotted name, not by its path.';
  const shadowed = firstCapture(report, /'(\w+)' is not a package/);
  if (shadowed) return `A file named ${shadowed}.py hides the package of that name. Rename the file.`;
  if (report.includes('circular import'))
    return "The server's modules import each other, or one has the name of a package that it imports. Break the circle, or rename it.";
  const mismatched = firstCapture(report, /cannot import name '\w+' from '(\w+)/, /requested module '([^'.]+)/);
  if (mismatched)
    return `The installed ${mismatched} is not a version that the server works with. Reinstall its dependencies from a lock file, or pin ${mismatched}.`;
  const python = firstCapture(report, /No module named '?([\w.]+)/);
  if (python) return `Install ${python} for the Python that the entry starts, or name the virtualenv's own python.`;
  const name = firstCapture(
    report,
    /(?:Cannot find (?:module|package)|can't open file) '([^']+)'/,
    /'([^']+)' is not in/,
  );
  if (name && /^[./]/.test(name)) return `${name} does not exist. Build the server, or correct the path in the entry.`;
  return `Install ${name ?? "the server's dependencies"} where the server can load it, and check the name and version.`;
}

/** A shell goes on after an error, and a file that it could not source is the likely reason for a missing command. */
const EARLIER_SHELL_ERROR = /^(.*: line \d+: (\S+): No such file or directory)\n(?=[^]*not found$)/m;

export function commandRemedy(report: string): string {
  const missingFile = EARLIER_SHELL_ERROR.exec(report)?.[2];
  if (missingFile) return `The script needs ${missingFile}, which is not there. Create it, or give its absolute path.`;
  const name = firstCapture(
    report,
    /spawn (.+) E(?:NOENT|ACCES)/,
    /(?:posix_spawn|\$PATH:) ['"]([^'"]+)/,
    /command not found: (\S+)/,
    /([^\s:'‘’]+)['’]?(?<!spawn process): (?:command not found|not found|No such file|Permission denied)/,
  );
  if (/EACCES|Permission denied/.test(report)) return `Make ${name ?? 'the command'} executable (chmod +x).`;
  return `Install ${name ?? 'the command'}, or give its absolute path in the entry: the client's PATH may differ from your shell's.`;
}

function portOrLockRemedy(report: string): string {
  const port = firstCapture(report, /(?:in use|bind|listen).*:(\d{2,5})\b/i, /', (\d{2,5})\)/, /\bport:? (\d{2,5})\b/i);
  return port
    ? `Port ${port} is held by another process, often an orphan or another session's instance. Find it with \`lsof -i :${port}\` and end it, or give each instance its own port.`
    : 'Another instance holds the port or lock, so restarting cannot help. End that instance, or run one shared HTTP server.';
}

function refusedRemedy(report: string): string {
  const address = firstCapture(report, /ECONNREFUSED ([\w.:[\]-]+:\d+)/);
  return `Nothing listens at ${address ?? 'that address'}. Start the service, or correct the host and port.`;
}

/** How macOS refuses a program the local network. */
const LOCAL_NETWORK = /EHOSTUNREACH (?:10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\./;

export const CANNOT_START = 'command cannot be started';

export const PIPE_REMEDY =
  'The client closed its end while the server wrote. Catch BrokenPipeError and ConnectionResetError (in Node, EPIPE and ECONNRESET) and exit cleanly.';

/** The more specific patterns come first: a missing module inside an npx cache is the cache's fault. */
export const SERVER_PATTERNS: readonly CausePattern[] = [
  {
    cause: 'out-of-memory',
    summary: 'out of memory',
    pattern: /out of memory|\bMemoryError\b|Cannot allocate memory|\bENOMEM\b|std::bad_alloc|memory allocation of \d+/i,
    remedy: (report) =>
      `Look for a leak or a very large result, or raise the ${report.includes('JavaScript heap') ? 'heap limit with NODE_OPTIONS=--max-old-space-size=4096' : 'memory limit'}.`,
  },
  {
    cause: 'corrupt-npx-cache',
    summary: 'corrupt npx cache',
    pattern: /(?:ENOTEMPTY|ENOENT|EJSONPARSE|Cannot find (?:module|package)).*_npx\/[0-9a-f]+/,
    remedy: npxRemedy,
  },
  {
    cause: 'missing-module',
    summary: 'missing module',
    pattern:
      /No module named|\bImportError: |Cannot find (?:module|package) '|can't open file '|does not provide an export named|ERR_PACKAGE_PATH_NOT_EXPORTED|No solution found when resolving|No matching version found for|' is not in (?:this|the npm) registry/,
    remedy: moduleRemedy,
  },
  {
    cause: 'port-or-lock',
    summary: 'port or lock held by another instance',
    pattern:
      /EADDRINUSE|is already in use|address already in use|port is already allocated|database is locked|(?:could not|cannot|failed to|unable to) (?:set|acquire|obtain|get) (?:\w+ ){0,2}lock|lock ?(?:file )?is (?:already )?(?:being )?held|EEXIST.*\.lock\b|another (?:instance|copy) .{0,40}running/i,
    remedy: portOrLockRemedy,
  },
  {
    cause: 'missing-command',
    summary: CANNOT_START,
    pattern:
      /\bspawn .+ E(?:NOENT|ACCES)|ENOENT.*posix_spawn|^Failed to spawn process: (?:No such file|Permission denied)|Executable not found in|command not found|^\S*sh: .*: not found$|^\S*env: .*No such file|bad interpreter/,
    remedy: commandRemedy,
    evidence: (report) => firstCapture(report, EARLIER_SHELL_ERROR)?.concat('\n', report.split('\n')[0] ?? ''),
  },
  {
    cause: 'tls',
    summary: 'TLS failure',
    pattern:
      /self[- _]signed[ _]cert|CERT_HAS_EXPIRED|certificate (?:has expired|verify failed|is not yet valid)|unable[ _]to[ _](?:verify|get)[ _].{0,20}(?:cert|leaf)|ERR_(?:TLS|SSL)_|SSL routines|\bSSL\w*Error\b|x509: /i,
    remedy: (report) =>
      /wrong.version.number|packet.length.too.long/i.test(report)
        ? 'That port does not speak TLS. Check whether the URL should start with http://.'
        : 'Renew or correct the certificate, or trust its authority with NODE_EXTRA_CA_CERTS (SSL_CERT_FILE for Python).',
  },
  {
    cause: 'session-expired',
    summary: 'HTTP session expired',
    pattern: /session (?:not found|(?:has )?expired|terminated)|No valid session ID|(?:invalid|unknown) session/i,
    remedy: () =>
      'The server forgot the session, usually by restarting. Reconnect in the client; behind a load balancer, make the server stateless.',
  },
  {
    cause: 'login-needed',
    summary: 'login needed',
    pattern:
      /invalid_grant|re-authorization|Token refresh failed|needs[_ -]auth|authentication required|Please authorize|Waiting for authorization/i,
    remedy: () => 'Log in again: from the client (/mcp in Claude Code), or as the server asks when run in a terminal.',
  },
  {
    cause: 'token-rejected',
    summary: 'token rejected',
    pattern:
      /(?:HTTP|status|code|Error)\W{1,3}401\b|\bUnauthorized|invalid_token|token (?:has )?expired|(?:invalid|incorrect) API key/i,
    remedy: () => "A service refused the server's credentials. Renew the token or key in the entry's env or arguments.",
  },
  {
    cause: 'connection-reset',
    summary: 'connection reset',
    pattern: /socket hang up|other side closed|RemoteDisconnected|Connection aborted/,
    remedy: () =>
      'An HTTP service that the server calls dropped the connection. Check that service, and catch the error in the server.',
  },
  {
    cause: 'connection-reset',
    summary: 'connection reset',
    pattern: /ECONNRESET|ConnectionResetError|connection reset/i,
    remedy: () =>
      'The other end dropped the connection. Catch ConnectionResetError as well as BrokenPipeError (in Node, ECONNRESET and EPIPE) and exit cleanly.',
  },
  {
    cause: 'broken-pipe',
    summary: 'broken pipe',
    pattern: /\bEPIPE\b|broken ?pipe/i,
    remedy: () => PIPE_REMEDY,
  },
  {
    cause: 'connection-refused',
    summary: 'connection refused',
    pattern: /ECONNREFUSED|connection ?refused/i,
    remedy: refusedRemedy,
  },
  {
    cause: 'connection-refused',
    summary: 'host not reachable',
    pattern:
      /\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH)\b|Name or service not known|nodename nor servname|failure in name resolution/,
    remedy: (report) =>
      `Check the host name, and your network, VPN or proxy.${LOCAL_NETWORK.test(report) ? ' On macOS, the server may lack the Local Network permission under Privacy & Security.' : ''}`,
  },
];
