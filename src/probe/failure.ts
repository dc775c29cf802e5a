import { CONTENT_LENGTH_FRAMING, TOKEN_REJECTED } from '../model/causes/client-patterns.js';
import { diagnose } from '../model/causes/diagnose.js';
import { CANNOT_START } from '../model/causes/patterns.js';
import type { Diagnosis, Symptoms } from '../model/cause.js';
import { codeOf, messageOf } from '../model/text.js';
import { PROXY_REMEDY, ProxyError } from '../protocol/proxy.js';
import type { ProbeExit, ProbeConclusion } from './types.js';

const MAX_QUOTE_LENGTH = 2000;

/** A server's line for a message. It is shown whole or not at all, since masking would not recognise half a secret. */
export function quote(line: string): string {
  return line.length > MAX_QUOTE_LENGTH ? `(a line of ${line.length} characters)` : line.trim();
}

export const describeExit = ({ code, signal }: ProbeExit): string =>
  signal ? `was ended by ${signal}` : `exited with code ${code}`;

export class ServerExitError extends Error {
  constructor(readonly exit: ProbeExit) {
    super(describeExit(exit));
  }
}

export class ProbeTimeoutError extends Error {}

/** The server answered, but not as the protocol says. */
export class BadResponseError extends Error {}

/** The pages of tools/list go on for ever, or beyond what a probe reads. */
export class EndlessListError extends Error {}

export class HttpStatusError extends Error {
  constructor(
    readonly status: number,
    detail: string,
    /** What would get the request accepted: a login, or another token than the entry's. */
    readonly wants?: 'login' | 'token',
  ) {
    super(`HTTP ${status}${detail && `: ${detail}`}`);
  }
}

/** A redirect that the client would not follow to an MCP server. */
export class RedirectError extends HttpStatusError {}

export class FramingError extends Error {
  constructor() {
    super('it frames its messages with Content-Length headers');
  }
}

/** `fetch` says only "fetch failed"; the reason is in its cause, or in one for each address that it tried. */
export function describeError(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return describeError(error.errors.at(-1));
  if (error instanceof Error && error.cause instanceof Error) return describeError(error.cause);
  const message = quote(messageOf(error).trim().split('\n')[0] ?? '');
  const code = codeOf(error);
  return code === undefined || message.includes(code) ? message : `${message} (${code})`;
}

/** What a failed probe saw, apart from the error itself. */
export type FailureContext = Pick<Symptoms, 'phase' | 'stderrTimes' | 'command' | 'isRemote'> & {
  readonly stderr: string;
  readonly noise: readonly string[];
};

/** The diagnosis of an error that says by itself what is wrong. */
function knownFault(error: unknown): Diagnosis | undefined {
  if (error instanceof ProxyError)
    return { cause: 'connection-refused', summary: 'proxy failure', remedy: PROXY_REMEDY };
  if (error instanceof EndlessListError) {
    const remedy = 'The server must leave nextCursor out of the last page of tools/list.';
    return { cause: 'protocol', summary: 'endless tool list', remedy };
  }
  if (error instanceof RedirectError) {
    const remedy = 'Put that address in the entry, if it is the MCP server and not a login page.';
    return { cause: 'http-error', summary: 'redirect not followed', remedy };
  }
  if (error instanceof FramingError) return CONTENT_LENGTH_FRAMING;
  return error instanceof HttpStatusError && error.wants === 'token' ? TOKEN_REJECTED : undefined;
}

function startFailure({ summary }: Diagnosis, error: unknown): string {
  if (summary !== CANNOT_START) return summary;
  return `command ${codeOf(error) === 'EACCES' ? 'not executable' : 'not found'}`;
}

/** Turns the error that ended a probe into its result, with the likely cause. */
export function failedProbe(
  error: unknown,
  { noise, ...symptoms }: FailureContext,
): Exclude<ProbeConclusion, { kind: 'listed' }> {
  const { phase, stderr, isRemote, command } = symptoms;
  const failed = (diagnosis: Diagnosis, message: string) => ({ kind: 'failed', diagnosis, message, stderr }) as const;
  const when = phase === 'start' ? 'before the handshake' : 'while listing its tools';
  const printed = noise.length === 0 ? '' : `; it printed: ${noise.join('\n')}`;

  if (error instanceof ServerExitError) {
    const diagnosis = diagnose({ ...symptoms, ...error.exit });
    const shown = diagnosis.evidence === undefined ? '' : `: ${quote(diagnosis.evidence)}`;
    // Some servers print the reason on stdout.
    const isOpen = diagnosis.evidence === undefined || diagnosis.cause === 'crashed' || diagnosis.cause === 'exited';
    return failed(diagnosis, `${error.message} ${when}${shown}${isOpen ? printed : ''}`);
  }
  if (error instanceof ProbeTimeoutError) {
    const message = `${error.message} ${when}`;
    const diagnosis = diagnose({ ...symptoms, error: message });
    if (diagnosis.cause === 'login-needed') return { kind: 'needs-login', message: 'started, and waits for a login' };
    const shown = diagnosis.evidence === message ? '' : `: ${quote(diagnosis.evidence ?? '')}`;
    return failed(diagnosis, message + shown + printed);
  }
  if (error instanceof HttpStatusError && error.wants === 'login')
    return { kind: 'needs-login', message: `reachable, needs login (HTTP ${error.status})` };

  const message = describeError(error);
  const known = knownFault(error);
  if (known) return failed(known, message);
  // The text of an HTTP error is the server's, and may be about a service behind it.
  const isServerFault = error instanceof HttpStatusError && (error.status === 429 || error.status >= 500);
  const said = isServerFault ? `HTTP ${error.status}` : message;
  const diagnosis = diagnose({
    phase,
    isRemote,
    command,
    error: error instanceof BadResponseError ? `not an MCP answer: ${said}` : said,
  });
  if (diagnosis.cause === 'unknown')
    return failed(
      {
        ...diagnosis,
        remedy: `Correct the entry's ${isRemote ? 'URL or headers' : 'command or folder'}, then check again.`,
      },
      message,
    );
  return failed(
    diagnosis,
    diagnosis.cause === 'missing-command' ? `${startFailure(diagnosis, error)}: ${message}` : message,
  );
}
