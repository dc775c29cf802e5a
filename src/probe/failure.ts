import { diagnose } from '../model/causes/diagnose.js';
import type { Diagnosis, Symptoms } from '../model/cause.js';
import { codeOf, messageOf } from '../model/text.js';
import { PROXY_REMEDY, ProxyError } from '../protocol/proxy.js';
import type { ProbeExit, ProbeConclusion } from './types.js';

const MAX_QUOTE_LENGTH = 2000;

/** A server's line for a message. It is shown whole or not at all, since masking would not recognise half a secret. */
export function quote(line: string): string {
  return line.length > MAX_QUOTE_LENGTH ? `(a line of ${line.length} characters)` : line.trim();
}

export const seconds = (ms: number): string => `${Math.round(ms / 100) / 10} s`;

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
    readonly needsLogin = false,
  ) {
    super(`HTTP ${status}${detail && `: ${detail}`}`);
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
export type FailureContext = {
  readonly phase: Symptoms['phase'];
  readonly stderr: string;
  readonly noise: readonly string[];
};

/** Turns the error that ended a probe into its result, with the likely cause. */
export function failedProbe(
  error: unknown,
  { phase, stderr, noise }: FailureContext,
): Exclude<ProbeConclusion, { kind: 'listed' }> {
  const failed = (diagnosis: Diagnosis, message: string) => ({ kind: 'failed', diagnosis, message, stderr }) as const;
  const when = phase === 'start' ? 'before the handshake' : 'while listing its tools';
  const printed = noise[0] === undefined ? '' : `; it printed: ${noise[0]}`;

  if (error instanceof ServerExitError) {
    const diagnosis = diagnose({ phase, ...error.exit, stderr });
    const shown = diagnosis.evidence === undefined ? printed : `: ${quote(diagnosis.evidence)}`;
    return failed(diagnosis, `${error.message} ${when}${shown}`);
  }
  if (error instanceof ProbeTimeoutError) {
    const message = `${error.message} ${when}`;
    const diagnosis = diagnose({ phase, stderr, error: message });
    if (diagnosis.cause === 'login-needed') return { kind: 'needs-login', message: 'started, and waits for a login' };
    const shown = diagnosis.evidence === message ? printed : `: ${quote(diagnosis.evidence ?? '')}`;
    return failed(diagnosis, message + shown);
  }
  if (error instanceof HttpStatusError && error.needsLogin)
    return { kind: 'needs-login', message: `reachable, needs login (HTTP ${error.status})` };

  const message = describeError(error);
  if (error instanceof ProxyError) {
    return failed({ cause: 'connection-refused', summary: 'proxy failure', remedy: PROXY_REMEDY }, message);
  }
  if (error instanceof EndlessListError) {
    const remedy = 'The server must leave nextCursor out of the last page of tools/list.';
    return failed({ cause: 'protocol', summary: 'endless tool list', remedy }, message);
  }
  if (error instanceof BadResponseError)
    return failed(diagnose({ phase, error: `not an MCP answer: ${message}` }), message);
  const diagnosis = diagnose({ phase, error: message });
  if (diagnosis.cause === 'unknown')
    return failed({ ...diagnosis, remedy: "Check the entry's command or URL, then check again." }, message);
  if (diagnosis.cause !== 'missing-command') return failed(diagnosis, message);
  return failed(diagnosis, `command ${codeOf(error) === 'EACCES' ? 'not executable' : 'not found'}: ${message}`);
}
