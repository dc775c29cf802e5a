import { diagnose } from '../rules/causes/cause.js';
import type { Diagnosis, Symptoms } from '../model/cause.js';
import { codeOf, messageOf } from '../model/text.js';
import type { Exit } from './probe-process.js';
import type { Listing } from './listing.js';

const LONGEST_QUOTE = 2000;

/** A line to show, whole or not at all: masking would not know half a secret. */
export function quote(line: string): string {
  return line.length > LONGEST_QUOTE ? `(a line of ${line.length} characters)` : line.trim();
}

export const seconds = (ms: number): string => `${Math.round(ms / 100) / 10} s`;

export const exitPhrase = ({ code, signal }: Exit): string =>
  signal ? `was ended by ${signal}` : `exited with code ${code}`;

export class Exited extends Error {
  constructor(readonly exit: Exit) {
    super(exitPhrase(exit));
  }
}

export class TimedOut extends Error {}

/** The server answered, but not as the protocol says. */
export class Misbehaved extends Error {}

/** The request never reached the server. */
export class ProxyFailed extends Error {}

export class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly wantsLogin = false,
  ) {
    super(`HTTP ${status}${detail && `: ${detail}`}`);
  }
}

/** `fetch` says only "fetch failed"; the reason is in its cause, or in one for each address that it tried. */
export function describe(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return describe(error.errors.at(-1));
  if (error instanceof Error && error.cause instanceof Error) return describe(error.cause);
  const message = quote(messageOf(error).trim().split('\n')[0] ?? '');
  const code = codeOf(error);
  return code === undefined || message.includes(code) ? message : `${message} (${code})`;
}

/** What a failed probe saw, apart from the error itself. */
type Scene = { readonly phase: Symptoms['phase']; readonly stderr: string; readonly noise: readonly string[] };

export function failedListing(error: unknown, { phase, stderr, noise }: Scene): Exclude<Listing, { kind: 'listed' }> {
  const failed = (diagnosis: Diagnosis, message: string) => ({ kind: 'failed', diagnosis, message, stderr }) as const;
  const when = phase === 'start' ? 'before the handshake' : 'while listing its tools';
  const printed = noise[0] === undefined ? '' : `; it printed: ${noise[0]}`;

  if (error instanceof Exited) {
    const diagnosis = diagnose({ phase, ...error.exit, stderr });
    const shown = diagnosis.evidence === undefined ? printed : `: ${quote(diagnosis.evidence)}`;
    return failed(diagnosis, `${error.message} ${when}${shown}`);
  }
  if (error instanceof TimedOut) {
    const message = `${error.message} ${when}`;
    const diagnosis = diagnose({ phase, stderr, error: message });
    if (diagnosis.cause === 'login-needed') return { kind: 'needs-login', message: 'started, and waits for a login' };
    const shown = diagnosis.evidence === message ? printed : `: ${quote(diagnosis.evidence ?? '')}`;
    return failed(diagnosis, message + shown);
  }
  if (error instanceof HttpRefusal && error.wantsLogin)
    return { kind: 'needs-login', message: `reachable, needs login (HTTP ${error.status})` };

  const message = describe(error);
  if (error instanceof ProxyFailed) {
    const remedy = 'Check HTTPS_PROXY and HTTP_PROXY, with their login, or add this host to NO_PROXY.';
    return failed({ cause: 'connection-refused', summary: 'proxy failure', remedy }, message);
  }
  if (error instanceof Misbehaved) return failed(diagnose({ phase, error: `not an MCP answer: ${message}` }), message);
  const diagnosis = diagnose({ phase, error: message });
  if (diagnosis.cause === 'unknown')
    return failed({ ...diagnosis, remedy: "Check the entry's command or URL, then check again." }, message);
  if (diagnosis.cause !== 'missing-command') return failed(diagnosis, message);
  return failed(diagnosis, `command ${codeOf(error) === 'EACCES' ? 'not executable' : 'not found'}: ${message}`);
}
