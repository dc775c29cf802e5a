// The agent had the server, and its process is gone, replaced, stopped or cut off.
import { RECENT_MS } from '../../model/observations.js';
import { processKey, START_TIME_TOLERANCE_MS } from '../../model/process.js';
import { count } from '../../model/text.js';
import { timeOfDay } from '../../model/time.js';
import { howToReconnect, listOf, sentence } from '../phrases.js';
import { crashLoopOf, MAX_FAILED_STARTS, wrapAdvice } from '../supervised.js';
import type { FaultFinder } from '../rule.js';
import { isLogCurrent, type Link, reconnectAdvice, restartAdvice } from './link.js';

const OUTLOOKS = {
  'stays-dead': 'and will not start it again',
  respawns: 'and should start it again on the next call',
  unknown: 'and may have lost its tools',
} as const;

export const lostProcess: FaultFinder = (link) => {
  const { subject, missing, agent, adapter, entry, log, label, observations } = link;
  if (missing?.kind !== 'lost') return undefined;
  const { at, sameCommandServers } = missing;
  const after = agent ? adapter.afterDeath(agent.mode) : 'unknown';
  const doubt = after === 'unknown' ? 'maybe-released' : undefined;
  // A client whose behaviour we do not know may have ended the server on purpose, so the finding expires.
  if (doubt && at !== undefined && observations.now - at > RECENT_MS) return { at, standing: true, doubt };
  const when = at ? ` at ${timeOfDay(at)}` : log?.heardAt ? ` some time after ${timeOfDay(log.heardAt)}` : '';
  const others = at ? subject.diedWith(at) : [];
  const together = others.length > 0 ? `, together with ${listOf(others)},` : '';
  const what = sameCommandServers
    ? `One of ${listOf(sameCommandServers)}, whose processes cannot be told apart, ended`
    : 'Its process ended';
  const mends = after === 'respawns';
  const isWrapped = entry !== undefined && subject.supervisors.get(entry) === 'mcptether';
  const now = mends ? 'Nothing yet: the client starts it by itself.' : reconnectAdvice(link);
  return {
    at,
    // A call that works shows that it was another of the servers with this command.
    standing: !sameCommandServers || at === undefined,
    mends,
    doubt,
    finding: {
      rule: 'disconnected',
      message: `${what}${when}${together} while agent ${label} is still running ${OUTLOOKS[after]}.`,
      fix: isWrapped ? now : `${now} To survive the next crash: ${wrapAdvice(subject)}`,
    },
  };
};

/** Whether the next call to a process that cannot answer ends with a new process, and so works. */
function restartsAfterTimeout({ adapter, agent }: Link): boolean {
  return (
    agent !== undefined &&
    adapter.accepts.restartsAfterTimeout === true &&
    adapter.afterDeath(agent.mode) === 'respawns'
  );
}

const SLOW_RESTART = 'The client starts a new process, but only after its next call has waited out the time limit.';

export const notAnswering: FaultFinder = (link) => {
  const { instance, wrapper } = link;
  if (instance?.state !== 'unresponsive') return undefined;
  const about = { rule: 'unresponsive', cause: 'hung' } as const;
  if (wrapper?.answering && wrapper.status) {
    const { since, calls } = wrapper.status;
    const message = `It has not answered since ${timeOfDay(since)}, with ${count(calls.inFlight, 'call')} in flight.`;
    return { at: since, standing: true, finding: { ...about, message, fix: restartAdvice(link) } };
  }
  const message = wrapper
    ? `Its wrapper, process ${wrapper.pid}, does not answer.`
    : `A process in the tree of ${instance.pid} is stopped.`;
  const mends = restartsAfterTimeout(link);
  const fix = `Let it go on with kill -CONT, or ${howToReconnect(link.adapter, link.subject.registered.name, link.agent)}.`;
  return { standing: true, mends, finding: { ...about, message, fix: mends ? `${SLOW_RESTART} ${fix}` : fix } };
};

export const crashing: FaultFinder = ({ subject, wrapper, agent }) => {
  const loop = crashLoopOf(subject, wrapper?.id ?? (agent && processKey(agent.process)) ?? '');
  return loop && { at: loop.at, standing: true, state: 'restarting', evidence: loop.finding.message };
};

export const restarting: FaultFinder = ({ subject, wrapper, label }) => {
  const status = wrapper?.status;
  if (status?.state !== 'restarting' && !(status?.state === 'starting' && status.restarts > 0)) return undefined;
  const at = status.since;
  if (status.failedStarts === 0 || status.failedStarts >= MAX_FAILED_STARTS)
    return { at, standing: true, mends: true, evidence: 'Its wrapper is restarting it, and holds calls meanwhile.' };
  const last = subject.deaths.findLast(({ owner }) => owner === wrapper?.id);
  const message = sentence(
    `Calls of agent ${label} fail, because its wrapper cannot start it${last ? `: ${last.message}` : ''}`,
  );
  const fix = last?.remedy ?? 'Run its command in a terminal to see why it ends.';
  return { at, standing: true, finding: { rule: 'disconnected', cause: last?.cause, message, fix } };
};

/** The new process of a shell loop never gets the handshake. Some servers answer all the same, which clears this. */
export const replacedProcess: FaultFinder = (link) => {
  const { subject, agent, instance, log, label } = link;
  if (instance?.supervisor !== 'shell-loop') return undefined;
  const found = subject.instanceFaults.find((one) => one.pid === instance.pid && one.kind === 'replaced');
  const seen = subject.deaths.findLast(
    ({ owner, kind, at }) =>
      kind === 'exited' && agent && owner === processKey(agent.process) && at > (log?.connectedAt ?? 0),
  );
  if (!found && !seen) return undefined;
  const at = found ? found.at : seen?.at;
  // With no time for the handshake, a late process may be the first one of a slow script.
  if (!seen && log?.connectedAt === undefined) return { at, doubt: 'maybe-replaced' };
  const message = `Its shell loop ${at ? `restarted it at ${timeOfDay(at)}` : 'is restarting it'}, and the new process has had no handshake from agent ${label}.`;
  const fix = `${reconnectAdvice(link)} Then replace the loop: ${wrapAdvice(subject)}`;
  return { at, state: 'gone', finding: { rule: 'disconnected', message, fix } };
};

export const cutOff: FaultFinder = (link) => {
  const { subject, instance, label } = link;
  const fault = subject.instanceFaults.find((one) => one.pid === instance?.pid && one.kind !== 'replaced');
  if (!fault) return undefined;
  const [what, remedy] =
    fault.kind === 'server-ended'
      ? [
          `The server ended, but its launcher, process ${fault.pid}, lives on`,
          'Start the server with exec in its script.',
        ]
      : [`Process ${fault.pid} has closed its stdout`, 'Look for code in the server that closes stdout.'];
  const message = `${what}, so agent ${label} waits for answers that cannot come.`;
  const mends = restartsAfterTimeout(link);
  return {
    at: fault.at,
    mends,
    state: 'gone',
    finding: { rule: 'disconnected', message, fix: `${mends ? SLOW_RESTART : reconnectAdvice(link)} ${remedy}` },
  };
};

/** A client also drops a server that lives on, as after an oversized message. */
export const droppedByClient: FaultFinder = (link) => {
  const { log, instance, agent, adapter, label, observations } = link;
  if (log?.state !== 'dropped' || !instance || !agent || !isLogCurrent(link)) return undefined;
  // The process that the log is about may be ending, and the one that runs may have started just after it.
  if (
    log.since - Date.parse(instance.startedAt) < START_TIME_TOLERANCE_MS ||
    observations.now - log.since < START_TIME_TOLERANCE_MS
  )
    return undefined;
  const mends = adapter.afterDeath(agent.mode) === 'respawns';
  const message = `Agent ${label} closed its connection at ${timeOfDay(log.since)}, although process ${instance.pid} still runs.`;
  return {
    at: log.since,
    mends,
    state: 'gone',
    finding: { rule: 'disconnected', message, fix: reconnectAdvice(link) },
  };
};
