// The ways in which a request to a remote server fails, each with its cause and whether the server may have run it.
import type { IncomingMessage } from 'node:http';
import { formatDuration } from '../../model/amounts.js';
import type { Diagnosis } from '../../model/cause.js';
import { diagnose } from '../../model/causes/diagnose.js';
import { parseJson, valueAt } from '../../model/record.js';
import { codeOf, messageOf } from '../../model/text.js';
import { PROXY_REMEDY, ProxyError } from '../../protocol/proxy.js';

/**
 * `unreachable`: nothing can be sent to the server. `silent`: it does not answer. `cut`: a connection broke.
 * `refused`: it answered with an HTTP error. `forgotten`: the session is gone. `unusable`: its answer is not MCP.
 */
type FailureKind = 'unreachable' | 'silent' | 'cut' | 'refused' | 'forgotten' | 'unusable';

const NETWORK_REMEDY = 'Check the server, and the network, VPN or proxy on the way to it.';
const SERVER_REMEDY = "Check that the URL is an MCP server's, and read that server's own log.";
/** A gateway gives these when the server behind it is down, whether or not it had passed the request on. */
const GATEWAY_STATUSES = new Set([502, 503, 504]);

export class HttpFailure extends Error {
  constructor(
    readonly kind: FailureKind,
    readonly diagnosis: Diagnosis,
    readonly mayHaveRun: boolean,
    /** How long it is pointless to try again for. */
    readonly minBackoff = 0,
  ) {
    super(diagnosis.summary);
  }

  /** If a handshake or a check fails in this way, the server is out of service. */
  get isOutage(): boolean {
    return this.kind !== 'unusable';
  }
}

export function needsLogin(status: number | undefined): boolean {
  return status === 401 || status === 403;
}

/** An answer with an error status. */
export class HttpRefusal extends HttpFailure {
  readonly status: number;

  constructor(
    response: IncomingMessage,
    readonly body: string,
    advice: { readonly remedy?: string; readonly minBackoff?: number; readonly isRejected?: boolean } = {},
  ) {
    const status = response.statusCode ?? 0;
    const message = valueAt(parseJson(body), 'error', 'message') ?? body.trim().split('\n')[0];
    const diagnosis: Diagnosis = {
      cause: needsLogin(status) ? 'login-needed' : GATEWAY_STATUSES.has(status) ? 'connection-refused' : 'protocol',
      summary: `HTTP ${status}`,
      evidence: typeof message === 'string' && /^[^<]/.test(message) ? message : response.statusMessage,
      remedy: advice.remedy ?? SERVER_REMEDY,
    };
    super('refused', diagnosis, (status < 400 || status >= 500) && !advice.isRejected, advice.minBackoff);
    this.status = status;
  }

  override get isOutage(): boolean {
    return needsLogin(this.status) || GATEWAY_STATUSES.has(this.status);
  }
}

function describe(error: unknown): string {
  // With several addresses to try, Node reports an error that has no message of its own.
  if (error instanceof AggregateError) return describe(error.errors.at(-1));
  const [message = ''] = messageOf(error).trim().split('\n');
  const code = codeOf(error);
  return code === undefined || message.includes(code) ? message : `${message} (${code})`;
}

/** The connection failed before a byte of the request was sent. */
export function unreachable(error: unknown): HttpFailure {
  const evidence = describe(error);
  const vague: Diagnosis = { cause: 'connection-refused', summary: 'not reachable', evidence, remedy: NETWORK_REMEDY };
  if (error instanceof ProxyError)
    return new HttpFailure('unreachable', { ...vague, summary: 'proxy failure', remedy: PROXY_REMEDY }, false);
  const known = diagnose({ phase: 'start', error: evidence });
  return new HttpFailure('unreachable', known.cause === 'tls' || known.cause === vague.cause ? known : vague, false);
}

export function proxyFailure(proxy: URL, reason: unknown): ProxyError {
  const what = typeof reason === 'number' ? `answered HTTP ${reason}` : `failed: ${describe(reason)}`;
  return new ProxyError(`the proxy ${proxy.host} ${what}`);
}

export function cut(summary: string): HttpFailure {
  return new HttpFailure('cut', { cause: 'connection-reset', summary, remedy: NETWORK_REMEDY }, true);
}

export function silent(ms: number): HttpFailure {
  const summary = `no answer for ${formatDuration(ms)}`;
  return new HttpFailure('silent', { cause: 'hung', summary, remedy: NETWORK_REMEDY }, true);
}

export function forgotten(summary: string): HttpFailure {
  const remedy = 'mcptether opens a new session. What the server held for the old one is gone.';
  return new HttpFailure('forgotten', { cause: 'session-expired', summary, remedy }, false);
}

export function unusable(summary: string, mayHaveRun = true, remedy = SERVER_REMEDY): HttpFailure {
  return new HttpFailure('unusable', { cause: 'protocol', summary, remedy }, mayHaveRun);
}

export function noHeaders(summary: string, remedy: string, evidence?: string): HttpFailure {
  return new HttpFailure('unreachable', { cause: 'login-needed', summary, evidence, remedy }, false);
}

/** The server's `Retry-After` has longer to run than a request may wait. */
export function toldToWait(refusal: Diagnosis, ms: number): HttpFailure {
  const remedy = `The server asked for no requests for another ${formatDuration(ms)}.`;
  return new HttpFailure('unreachable', { ...refusal, remedy }, false, ms);
}

/** Anything else that is thrown is a fault of our own, which must cost one request and not the process. */
export function asFailure(error: unknown): HttpFailure {
  return error instanceof HttpFailure ? error : unusable(describe(error));
}
