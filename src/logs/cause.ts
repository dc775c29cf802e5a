import type { Cause, Diagnosis, Symptoms } from '../model/cause.js';
import { plain } from '../model/text.js';

type Sign = {
  readonly cause: Cause;
  readonly summary: string;
  readonly pattern: RegExp;
  /** Gets the line that matched, followed by the rest of the report, to pick a name or a port from. */
  readonly remedy: (report: string) => string;
};

const LINES_READ = 400;
/** Patterns see only the start of a line, so that a flood cannot make them slow. */
const CHARACTERS_READ = 1000;

const first = (text: string, ...patterns: RegExp[]): string | undefined =>
  patterns.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);

function npxRemedy(report: string): string {
  const folder = first(report, /(?<![^\s'"(:])\/*(\/[^\s'":]*_npx\/[0-9a-f]+)/, /(_npx\/[0-9a-f]+)/);
  return `An interrupted install left the cache half-written. Remove ${folder ?? 'that _npx folder'}, and only that folder, then start the server again.`;
}

function moduleRemedy(report: string): string {
  if (report.includes("No module named 'mcp.server.fastmcp'"))
    return 'Version 2 of the Python mcp package has no mcp.server.fastmcp. Pin "mcp<2" (with uvx: --with "mcp<2").';
  const mismatched = first(report, /cannot import name '\w+' from '(\w+)/);
  if (mismatched)
    return `The installed ${mismatched} is not a version that the server works with. Reinstall its dependencies from a lock file, or pin ${mismatched}.`;
  const python = first(report, /No module named '?([\w.]+)/);
  if (python) return `Install ${python} for the Python that the entry starts, or name the virtualenv's own python.`;
  const name = first(report, /(?:Cannot find (?:module|package)|can't open file) '([^']+)'/, /'([^']+)' is not in/);
  if (name && /^[./]/.test(name)) return `${name} does not exist. Build the server, or correct the path in the entry.`;
  return `Install ${name ?? "the server's dependencies"} where the server can load it, and check the name and version.`;
}

function commandRemedy(report: string): string {
  const name = first(
    report,
    /spawn (.+) E(?:NOENT|ACCES)/,
    /(?:posix_spawn|\$PATH:) ['"]([^'"]+)/,
    /command not found: (\S+)/,
    /([^\s:'‘’]+)['’]?: (?:command not found|not found|No such file|Permission denied)/,
  );
  if (/EACCES|Permission denied/.test(report)) return `Make ${name ?? 'the command'} executable (chmod +x).`;
  return `Install ${name ?? 'the command'}, or give its absolute path in the entry: the client's PATH may differ from your shell's.`;
}

function holderRemedy(report: string): string {
  const port = first(report, /(?:in use|bind|listen).*:(\d{2,5})\b/i, /', (\d{2,5})\)/, /\bport:? (\d{2,5})\b/i);
  return port
    ? `Port ${port} is held by another process, often an orphan or another session's copy. Find it with \`lsof -i :${port}\` and end it, or give each copy its own port.`
    : 'Another copy holds the port or lock, so restarting cannot help. End that copy, or run one shared HTTP server.';
}

function refusedRemedy(report: string): string {
  const address = first(report, /ECONNREFUSED ([\w.:[\]-]+:\d+)/);
  return `Nothing listens at ${address ?? 'that address'}. Start the service, or correct the host and port.`;
}

const PIPE_REMEDY =
  'The client closed its end while the server wrote. Catch BrokenPipeError and ConnectionResetError (in Node, EPIPE and ECONNRESET) and exit cleanly.';

/** The more telling signs come first: a missing module inside an npx cache is the cache's fault. */
const SIGNS: readonly Sign[] = [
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
      /No module named|\bImportError: |Cannot find (?:module|package) '|can't open file '|No solution found when resolving|' is not in (?:this|the npm) registry/,
    remedy: moduleRemedy,
  },
  {
    cause: 'port-or-lock',
    summary: 'port or lock held by another copy',
    pattern:
      /EADDRINUSE|is already in use|address already in use|port is already allocated|database is locked|(?:could not|cannot|failed to|unable to) (?:set|acquire|obtain|get) (?:\w+ ){0,2}lock|lock ?(?:file )?is (?:already )?(?:being )?held|EEXIST.*\.lock\b|another (?:instance|copy) .{0,40}running/i,
    remedy: holderRemedy,
  },
  {
    cause: 'missing-command',
    summary: 'command cannot be started',
    pattern:
      /\bspawn .+ E(?:NOENT|ACCES)|ENOENT.*posix_spawn|Executable not found in|command not found|^\S*sh: .*: not found$|^\S*env: .*No such file|bad interpreter/,
    remedy: commandRemedy,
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
      /(?:HTTP|status|code)\W{1,3}401\b|\bUnauthorized|invalid_(?:grant|token)|re-authorization|token (?:has )?expired|Token refresh failed|needs[_ -]auth|authentication required|Please authorize/i,
    remedy: () => "Log in again from the client (/mcp in Claude Code), or renew the token in the server's entry.",
  },
  {
    cause: 'connection-reset',
    summary: 'connection reset',
    pattern: /ECONNRESET|ConnectionResetError|connection reset|socket hang up|other side closed/i,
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
    pattern: /\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH)\b/,
    remedy: () => 'Check the host name, and your network, VPN or proxy.',
  },
];

/** Only a client says these about a server. In the server's own stderr they would be about something else. */
const CLIENT_SIGNS: readonly Sign[] = [
  {
    cause: 'stdout-noise',
    summary: 'other output on stdout',
    pattern: /non-JSON|is not valid JSON|Invalid JSON-RPC message|without a JSON-RPC message|stdout overflow/,
    remedy: () => 'Stdout carries the protocol. Send logs and banners to stderr.',
  },
  {
    cause: 'protocol',
    summary: 'protocol error',
    pattern: /MCP error -32(?!00[01])\d{3}|protocol version|\bHTTP [345]\d\d\b|not an MCP/i,
    remedy: () => "Check that the entry's command or URL is an MCP server, and read that server's own log.",
  },
];

/** Warnings, routine logging, and errors that the server says it got over. */
const HARMLESS =
  /^(?:\[[^\]]*\] *|[\d:.,TZ/ -]+|[\w.]+ - ){0,3}\[?(?:info|debug|trace|notice|warn|warning)\b|^npm (?:warn|notice)|\wWarning: |"level": ?"(?:info|debug|warn)|\b(?:retrying|will retry|falling back|continuing|optional)\b/i;
const EXCEPTION =
  /^(?:[\w.]*(?:Error|Exception|Interrupt)(?: \[\w+\])?(?::|$)|FATAL ERROR|panic:|thread '.*' panicked)/;
const TRACEBACK = /^(?:Exception Group )?Traceback \(most recent/;
const CHAINED = /^(?:During handling of the above|The above exception was|\+?-+ \d+ -+)/;

/** The lines that say something, without stack frames and the source lines quoted in them. */
function messagesOf(stderr: string): string[] {
  const lines = stderr
    .split('\n')
    .slice(-LINES_READ)
    .map((line) => plain(line).replace(/^ *[|+] ?/, ''));
  const isQuoted = (at: number): boolean =>
    (/^ +File "/.test(lines[at - 1] ?? '') && lines[at]?.startsWith(' ') === true) ||
    /^ *\^+$/.test(lines[at + 1] ?? '');
  return lines
    .filter((line, at) => !isQuoted(at) && !/^ +(?:at |File "|\d+: 0x)|^[ ~^]*$/.test(line))
    .map((line) => line.trim());
}

/** The report that the process ended with. An error that it logged earlier and survived is not the cause. */
function lastReport(messages: readonly string[]): string[] {
  let start = messages.findLastIndex((line) => EXCEPTION.test(line));
  const traceback = messages.findLastIndex((line, at) => TRACEBACK.test(line) && !CHAINED.test(messages[at - 1] ?? ''));
  const inTraceback = messages
    .slice(traceback, start)
    .every((line, at, all) => !HARMLESS.test(line) || EXCEPTION.test(line) || EXCEPTION.test(all[at - 1] ?? ''));
  if (traceback >= 0 && (start < traceback || inTraceback)) start = traceback;
  // Routine logging after an error shows that the server went on.
  const resumed = messages.findLastIndex((line) => HARMLESS.test(line) && !EXCEPTION.test(line));
  const survived = start >= 0 && messages.slice(start).filter((line) => HARMLESS.test(line)).length > 2;
  return messages
    .slice(start < 0 || survived ? Math.max(survived ? resumed : 0, messages.length - 30) : start)
    .filter((line) => EXCEPTION.test(line) || !HARMLESS.test(line));
}

function findSign(lines: readonly string[], signs: readonly Sign[]): Diagnosis | undefined {
  const heads = lines.map((line) => line.slice(0, CHARACTERS_READ));
  for (const { cause, summary, pattern, remedy } of signs) {
    const at = heads.findLastIndex((line) => pattern.test(line));
    if (at < 0) continue;
    const report = [heads[at], ...heads].join('\n');
    // CommonJS names the cache only in the "Require stack" under the error.
    if (cause === 'missing-module' && heads.some((line) => /^- .*_npx\/[0-9a-f]+/.test(line)))
      return {
        cause: 'corrupt-npx-cache',
        summary: 'corrupt npx cache',
        evidence: lines[at],
        remedy: npxRemedy(report),
      };
    return { cause, summary, evidence: lines[at], remedy: remedy(report) };
  }
  return undefined;
}

/** A shell or a container between us and the server reports a signal as 128 plus its number. */
const SIGNAL_CODES: Readonly<Record<number, string>> = {
  129: 'SIGHUP',
  130: 'SIGINT',
  134: 'SIGABRT',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  141: 'SIGPIPE',
  143: 'SIGTERM',
};

function killedBy(signal: string): Diagnosis {
  const suspects = signal === 'SIGKILL' ? "the kernel's out-of-memory killer (see dmesg), or " : '';
  return {
    cause: 'killed',
    summary: `killed by ${signal}`,
    remedy: `Something outside ended it. Look for ${suspects}a script or agent that ends processes by name.`,
  };
}

function timedOut(phase: Symptoms['phase'], evidence: string): Diagnosis {
  return phase === 'start'
    ? {
        cause: 'startup-timeout',
        summary: 'start-up timeout',
        evidence,
        remedy:
          'Check that it speaks MCP on this transport. If it is only slow, install it ahead or raise the timeout.',
      }
    : {
        cause: 'hung',
        summary: 'not answering',
        evidence,
        remedy: 'Restart the server, and look for a call that blocks it.',
      };
}

/** Names why a server ended or could not be reached, and what to do about it. */
export function diagnose({ phase, code, signal: sent, stderr = '', error = '' }: Symptoms): Diagnosis {
  const signal = sent ?? SIGNAL_CODES[code ?? 0];
  const errors = plain(error).split('\n').filter(Boolean);
  const told = findSign(errors, [...SIGNS, ...CLIENT_SIGNS]);
  // A pipe that broke under our own write only says that the server had gone; its exit says why.
  const ended = signal !== undefined || typeof code === 'number';
  if (told && !(ended && (told.cause === 'broken-pipe' || told.cause === 'connection-reset'))) return told;

  const messages = messagesOf(stderr);
  const report = lastReport(messages);
  const timeout = errors.find((line) => /timed? ?out|no answer|still running/i.test(line));
  if (timeout !== undefined) {
    const waiting = phase === 'start' ? findSign(report, SIGNS) : undefined;
    return waiting ?? timedOut(phase, timeout);
  }
  if (signal === 'SIGPIPE') return { cause: 'broken-pipe', summary: 'broken pipe', remedy: PIPE_REMEDY };
  if (signal && /^SIG(?:KILL|TERM|INT|HUP|QUIT|USR\d)$/.test(signal)) return killedBy(signal);

  // After a clean exit only the last words count, and only if nothing routine followed them.
  const lastWords = report.slice(-1).filter((line) => line === messages.at(-1));
  const shown = findSign(code === 0 ? lastWords : report, SIGNS);
  if (shown) return shown;
  const evidence =
    report.findLast((line) => EXCEPTION.test(line)) ??
    report.find((line) =>
      /error|fatal|fail|cannot|missing|required|invalid|denied|not (?:set|found)|no such/i.test(line),
    );
  if (code === 126 || code === 127)
    return {
      cause: 'missing-command',
      summary: 'command cannot be started',
      evidence,
      remedy: commandRemedy(evidence ?? ''),
    };
  if (code === 0)
    return {
      cause: 'exited',
      summary: 'exited with code 0',
      remedy:
        phase === 'start'
          ? 'Check that the command starts an MCP server on stdio and stays in the foreground (docker run needs -i).'
          : 'It chose to stop. Look for an idle timer or a watchdog in the server.',
    };
  if (ended || report.some((line) => EXCEPTION.test(line)))
    return {
      cause: 'crashed',
      summary: ended ? `crashed with ${signal ?? `code ${code}`}` : 'crashed',
      evidence,
      remedy: evidence ? 'Fix the error that its stderr shows.' : 'Run its command in a terminal to see why it fails.',
    };
  return {
    cause: 'unknown',
    summary: 'cause unknown',
    evidence: evidence ?? errors[0],
    remedy: 'Run the server under `mcptether wrap`, which records its exit code and stderr.',
  };
}
