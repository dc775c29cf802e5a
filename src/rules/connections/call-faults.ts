// The agent has the server's tools, and calls to them fail, or would.
import { readCallError } from '../../model/call-error.js';
import type { Diagnosis } from '../../model/cause.js';
import { diagnose } from '../../model/causes/diagnose.js';
import { count } from '../../model/text.js';
import { timeOfDay } from '../../model/time.js';
import { sentence } from '../phrases.js';
import type { LinkFault, FaultFinder } from '../rule.js';
import { type Link, restartAdvice } from './link.js';

/** One JSON-RPC error may be a tool's ordinary failure. This many in a row are taken for the connection's. */
const MAX_UNEXPLAINED_FAILURES = 2;

function probedAt({ subject: { server } }: Link): number | undefined {
  const at = server.probe.at ?? server.tools?.at;
  return at === undefined ? undefined : Date.parse(at);
}

/** A wrapper's new server process has had the handshake, so what went wrong before it is over. */
function isBeforeRestart({ wrapper }: Link, at: number): boolean {
  const status = wrapper?.status;
  return status?.state === 'up' && status.restarts > 0 && at < status.since;
}

function timedOut(link: Link, calls: number, at: number, words: string): LinkFault {
  const what = calls === 1 ? 'The last call' : `${calls} calls in a row`;
  const message = sentence(`${what} timed out for agent ${link.label}: ${link.subject.registered.masker.text(words)}`);
  const fix = `Raise the time limit if the tool is only slow. ${restartAdvice(link)}`;
  return { at, state: 'unresponsive', finding: { rule: 'unresponsive', cause: 'hung', message, fix } };
}

/** After an outage the next call gets through, if the client can open a new session. A refused login or session stays. */
function passesWithOutage({ isRemote, adapter }: Link, words: string | undefined): boolean {
  const isRefusal = words === undefined || /session|unauthori[sz]ed|forbidden|\b40[013]\b/i.test(words);
  return isRemote && !isRefusal && adapter.accepts.http.mendsSessionOn.length > 0;
}

function remedyForCalls({ subject, isRemote }: Link, { cause, remedy }: Diagnosis, words = ''): string {
  if (isRemote && subject.server.probe.state === 'failed' && subject.lastProbe.remedy) return subject.lastProbe.remedy;
  if (!isRemote && /POSTing|HTTP error|SSE error/.test(words))
    return 'It is a bridge, and the server behind it is down or has forgotten its session.';
  return cause === 'unknown' || cause === 'protocol' ? '' : subject.registered.masker.text(remedy);
}

function failing(link: Link, what: string, at: number, words: string | undefined): LinkFault {
  const { subject, isRemote, label } = link;
  const diagnosis = diagnose({ phase: 'running', error: words, isRemote });
  const passes = passesWithOutage(link, words);
  const mends = passes && subject.server.probe.state === 'ok' && (probedAt(link) ?? 0) > at;
  const why = subject.registered.masker.text(words ?? 'the server answered with JSON-RPC errors');
  const message = sentence(`${what} failed for agent ${label}, at ${timeOfDay(at)}: ${why}`);
  const then = passes ? 'The client reconnects by itself once the server is back.' : restartAdvice(link);
  const fix = mends
    ? 'Nothing yet: it answers again, so the next call should work.'
    : `${remedyForCalls(link, diagnosis, words)} ${then}`.trim();
  const finding = { rule: 'calls-failing', cause: diagnosis.cause, message, fix } as const;
  return { at, mends, state: isRemote ? 'unreachable' : 'unresponsive', finding };
}

const lastCalls = (calls: number): string => (calls === 1 ? 'The last call' : `The last ${calls} calls`);

export const failingInWrapper: FaultFinder = (link) => {
  const failures = link.wrapper?.status?.evidence?.failures;
  if (!failures) return undefined;
  const { calls, checks, at, message } = failures;
  const { kind } = readCallError(message);
  if (kind === 'timeout' && calls > 0) return timedOut(link, calls, at, message.replace(/^timed out: /, ''));
  const isEnough = kind === 'link' || (kind === 'other' && calls + checks >= MAX_UNEXPLAINED_FAILURES);
  if (!isEnough) return undefined;
  return failing(link, calls > 0 ? lastCalls(calls) : count(checks, 'liveness check'), at, message);
};

export const failingInLog: FaultFinder = (link) => {
  const { log, wrapper } = link;
  if (log?.state !== 'connected') return undefined;
  const { stall, timeouts, failures } = log;
  if (stall && timeouts > 0 && !isBeforeRestart(link, stall.at)) return timedOut(link, timeouts, stall.at, stall.text);
  if (!failures || isBeforeRestart(link, failures.at)) return undefined;
  // A wrapper has seen the same errors, and knows which were its own.
  if (!failures.link && (wrapper?.status?.evidence || failures.count < MAX_UNEXPLAINED_FAILURES)) return undefined;
  return failing(link, lastCalls(failures.count), failures.at, failures.link);
};

/** Our own `tools/list`, sent through the wrapper to the agent's instance. */
export const failingLiveList: FaultFinder = (link) => {
  const { server, lastProbe } = link.subject;
  const at = probedAt(link);
  if (server.probe.state !== 'failed' || !link.wrapper || lastProbe.wrapperPid !== link.wrapper.pid) return undefined;
  if (at === undefined || isBeforeRestart(link, at)) return undefined;
  // Its model has all that it would ever read of a list that fails on a later page.
  if (!link.adapter.accepts.readsLaterPages && lastProbe.incomplete) return undefined;
  return failing(link, 'A tools/list through its wrapper', at, server.probe.message);
};

/** A client notices a dead remote server only on its next call, so a probe that fails is the newer evidence. */
export const unreachable: FaultFinder = (link) => {
  const { probe } = link.subject.server;
  if (!link.isRemote || probe.state !== 'failed') return undefined;
  // The agent may have a certificate or a variable that we lack.
  const mayBeOurs = probe.cause === 'tls' || link.entry?.issues.some(({ rule }) => rule === 'variable-unset');
  if (mayBeOurs && link.log?.state === 'connected') return undefined;
  if (!link.adapter.accepts.readsLaterPages && link.subject.lastProbe.incomplete) return undefined;
  const at = probedAt(link);
  if (at !== undefined && at < (link.log?.connectedAt ?? 0)) return undefined;
  return { at, state: 'unreachable', evidence: sentence(`A probe failed: ${probe.message}`) };
};

export const renewingSession: FaultFinder = ({ isRemote, log }) =>
  isRemote && log?.state === 'dropped'
    ? { at: log.since, mends: true, evidence: 'Its session ended, and the client opens another for the next call.' }
    : undefined;
