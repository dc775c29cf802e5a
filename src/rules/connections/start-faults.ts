// The agent never got the server's tools: it could not start it, did not try, or refused what it was offered.
import type { Cause, Diagnosis } from '../../model/cause.js';
import { diagnose } from '../../model/causes/diagnose.js';
import { CLIENT_TITLES } from '../../model/client.js';
import { timeOfDay } from '../../model/time.js';
import { refusalFor } from '../accepted.js';
import { sentence } from '../phrases.js';
import { endOrphansAdvice, wrapAdvice } from '../supervised.js';
import type { LinkFault, FaultFinder } from '../rule.js';
import { isLogCurrent, type Link, reconnectAdvice } from './link.js';

/** How long an agent may take to begin on its servers, or on the next of them. */
const START_WINDOW_MS = 15_000;
/** A client asks for the tools as soon as it has accepted the handshake. */
const LIST_WINDOW_MS = 10_000;
/** How late a line may reach a client's log. */
const LOG_DELAY_MS = 2000;
const VAGUE_CAUSES: readonly Cause[] = ['unknown', 'startup-timeout', 'missing-command'];
const LOGIN_CAUSES: readonly Cause[] = ['login-needed', 'token-rejected'];

function remedyForStart(link: Link, { cause, remedy }: Diagnosis): string {
  const { server, lastProbe, registered, missingCommand } = link.subject;
  const holder = cause === 'port-or-lock' && server.instances.find(({ state }) => state === 'orphan');
  if (holder) return `End the earlier instance, process ${holder.pid}, with ${endOrphansAdvice(link.subject)}.`;
  const refusal = refusalFor(link.subject, link.adapter.id);
  if (refusal) return refusal.fix;
  if (link.isRemote && server.probe.state === 'ok') return 'It answers now, but the client does not try again.';
  // Our probe opens with `initialize`, so it lists a server that exits on any other first request.
  if (link.adapter.accepts.failsOnDiscoverExit && server.probe.state === 'ok' && link.log?.error?.includes('discover'))
    return `A probe can start it. If it exits on server/discover, this client's first request, wrap it: ${wrapAdvice(link.subject)}.`;
  if (missingCommand) return 'Correct its command.';
  // A client logs little of a failed start, and a probe that fails too has seen the whole of one.
  if (server.probe.state === 'failed' && lastProbe.remedy && (link.isRemote || VAGUE_CAUSES.includes(cause)))
    return lastProbe.remedy;
  return cause === 'unknown' ? '' : registered.masker.text(remedy);
}

/** Whether one of the few attempts that follow a failed start is under way or still to come. */
function hasRedialLeft({ adapter, agent, log, observations }: Link): boolean {
  if (agent?.mode !== 'headless' || !log?.dials) return false;
  const failures = log.state === 'connecting' ? log.dials - 1 : log.dials;
  const pause = adapter.accepts.redialsAfterMs?.[failures - 1];
  return pause !== undefined && observations.now < log.since + pause + LOG_DELAY_MS;
}

export const failedStart: FaultFinder = (link) => {
  const { subject, missing, log, wrapper, isRemote, label } = link;
  const handshake = wrapper?.status?.evidence?.handshake;
  const isRedialling = isRemote && log?.state === 'connecting' && log.error !== undefined;
  // A client may leave the process running when it gives up on it.
  const gaveUp = log?.state === 'failed' && isLogCurrent(link);
  if (missing?.kind !== 'failed' && !isRedialling && !gaveUp && !handshake?.error) return undefined;
  const at = missing?.at ?? handshake?.at ?? log?.since;
  const error = log?.error ?? handshake?.error ?? '';
  const diagnosis = diagnose({ phase: 'start', error, stderr: log?.stderr, isRemote });
  const { cause, summary, evidence } = diagnosis;
  const why = cause === 'unknown' ? error : `${summary}${evidence ? ` (${evidence})` : ''}`;
  // A client that once had a remote server keeps its tools, and dials again for a call. After a failed start it soon gives up.
  const dialsAgain = (log?.past.length ?? 0) > 0 || hasRedialLeft(link);
  const isBack = isRemote && dialsAgain && subject.server.probe.state === 'ok' && !LOGIN_CAUSES.includes(cause);
  const mends = isBack || log?.retrying === true;
  const message = `Agent ${label} could not ${isRemote ? 'reach' : 'start'} it${at ? ` at ${timeOfDay(at)}` : ''}: ${why}`;
  return {
    at,
    standing: true,
    mends,
    state: 'failed',
    finding: {
      rule: 'disconnected',
      cause,
      message: sentence(subject.registered.masker.text(message)),
      fix: mends
        ? 'Nothing yet: the client tries again by itself.'
        : `${remedyForStart(link, diagnosis)} ${reconnectAdvice(link)}`.trim(),
    },
  };
};

function noTools(link: Link, why: string, remedy: string, at?: number): LinkFault {
  const message = sentence(link.subject.registered.masker.text(`Agent ${link.label} has none of its tools: ${why}`));
  const fix = `${remedy} ${reconnectAdvice(link)}`;
  return { at, state: 'failed', finding: { rule: 'no-tools', cause: 'protocol', message, fix } };
}

export const failedList: FaultFinder = (link) => {
  const fetched = link.wrapper?.status?.evidence?.tools;
  const failure = fetched ? fetched.error && { at: fetched.at, text: fetched.error } : link.log?.listFailure;
  if (!failure) return undefined;
  const { probe } = link.subject.server;
  const remedy = probe.state === 'ok' ? 'It lists them now.' : 'Make the server answer every page of tools/list.';
  return noTools(link, `its tools/list failed at ${timeOfDay(failure.at)}: ${failure.text}`, remedy, failure.at);
};

export const undeclaredTools: FaultFinder = (link) => {
  const { log, subject } = link;
  if (!log?.noTools) return undefined;
  const listed = subject.server.tools?.offered.length;
  // A server that has only prompts or resources is right to declare no tools.
  if (listed === undefined ? log.noTools.offersOther : listed === 0) return undefined;
  const remedy = 'Make the server answer initialize with "capabilities": { "tools": {} }.';
  return noTools(link, 'the handshake did not declare the tools capability', remedy, log.connectedAt);
};

/** What the client's rules make of what a probe or the wrapper saw. `server-refused` reports it. */
export const refused: FaultFinder = (link) => {
  const { subject, adapter, log, instance, wrapper, workedAt } = link;
  const refusal = refusalFor(subject, adapter.id);
  // What the agent did outweighs what its client should do, and a probe runs the entry as it is now.
  if (!refusal || workedAt > 0 || (instance?.outdated && !wrapper)) return undefined;
  if (log?.state === 'connected' && ['version', 'slow'].includes(refusal.kind)) return undefined;
  if (!adapter.accepts.confirmed) return { standing: true, doubt: 'maybe-refused' };
  // A list that was cut short is only a failed probe to the other rules.
  if (refusal.kind === 'pages')
    return log?.state === 'connected' && adapter.logs?.namesConnections
      ? undefined
      : noTools(link, refusal.reason, refusal.fix);
  const evidence = sentence(`${CLIENT_TITLES[adapter.id]} takes none of its tools: ${refusal.reason}`);
  return { standing: true, state: 'failed', evidence };
};

export const neverListed: FaultFinder = (link) => {
  const { adapter, wrapper, log, observations } = link;
  const { handshake, tools } = wrapper?.status?.evidence ?? {};
  if (!adapter.accepts.confirmed || log?.state === 'connected' || tools || !handshake?.capabilities?.includes('tools'))
    return undefined;
  if (observations.now - handshake.at < LIST_WINDOW_MS) return undefined;
  const why = `it never asked for them after the handshake at ${timeOfDay(handshake.at)}`;
  return noTools(link, why, "Look in the client's own output for why it refused the server.", handshake.at);
};

/** A session reads its servers once, so one that was added since is not in it. */
export const neverStarted: FaultFinder = (link) => {
  const { adapter, agentPid, log, instance, missing, observations, label } = link;
  if (!adapter.logs?.namesConnections || log || instance || missing) return undefined;
  const others = observations.servers
    .flatMap(({ connections }) => connections)
    .filter(({ agent, connection }) => agent.process.pid === agentPid && connection.state !== 'none')
    .map(({ connection }) => connection);
  // With no line about any server, the log may be somewhere that we did not look.
  if (others.length === 0) return undefined;
  if (others.some(({ state, since }) => state === 'connecting' || observations.now - since < START_WINDOW_MS))
    return { standing: true, doubt: 'starting' };
  const message = `Agent ${label} has not started it: a session reads its servers when it begins.`;
  return { standing: true, finding: { rule: 'disconnected', message, fix: 'Restart the agent.' } };
};

/** With no trace of the server under the agent, a probe that cannot start it either says why. */
export const cannotStart: FaultFinder = ({ subject: { server }, log, instance, missing, isRemote }) =>
  !isRemote && !log && !instance && !missing && server.probe.state === 'failed'
    ? {
        standing: true,
        state: 'failed',
        evidence: sentence(`The agent runs no process for it, and a probe failed: ${server.probe.message}`),
      }
    : undefined;
