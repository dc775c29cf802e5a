// Can this agent call this server's tools now? Faults are looked for first. With none, `ok` still needs evidence.
import type { Observations, ServerObservations } from '../../model/observations.js';
import type { Connection, Server } from '../../model/snapshot.js';
import { oneLine } from '../../model/text.js';
import { iso, timeOfDay } from '../../model/time.js';
import { failingInLog, failingInWrapper, failingLiveList, renewingSession, unreachable } from './call-faults.js';
import type { LinkFault, FaultFinder, Verdict } from '../rule.js';
import { DOUBTS, type Doubt } from './doubts.js';
import { type Link, linksOf } from './link.js';
import { isLost } from './lost.js';
import {
  crashing,
  cutOff,
  droppedByClient,
  lostProcess,
  notAnswering,
  replacedProcess,
  restarting,
} from './process-faults.js';
import {
  cannotStart,
  failedList,
  failedStart,
  neverListed,
  neverStarted,
  refused,
  undeclaredTools,
} from './start-faults.js';

const MAX_EVIDENCE_LENGTH = 600;

/** A fault comes before those that it would cause. */
const FINDERS: readonly FaultFinder[] = [
  failedStart,
  lostProcess,
  notAnswering,
  crashing,
  restarting,
  replacedProcess,
  cutOff,
  droppedByClient,
  failedList,
  refused,
  undeclaredTools,
  neverListed,
  neverStarted,
  cannotStart,
  failingInWrapper,
  failingInLog,
  failingLiveList,
  unreachable,
  renewingSession,
];

const isoIfKnown = (at: number | undefined): string | undefined => (at ? iso(at) : undefined);

/** Of the faults that no later call has outweighed, the first that is certain and final, or else the first. */
function faultOf(link: Link): LinkFault | undefined {
  const faults = FINDERS.flatMap((find) => find(link) ?? []).filter(
    ({ at, standing }) => standing || at === undefined || at >= link.workedAt,
  );
  return faults.find(({ mends, doubt }) => !mends && !doubt) ?? faults[0];
}

/** The agent's own evidence that a link with no fault works, or why there is none. */
function proofOf(link: Link): { readonly text: string; readonly at?: number } | Doubt {
  const { log, instance, wrapper, missing, workedAt, isRemote, subject } = link;
  const evidence = wrapper?.status?.evidence;
  if (missing?.kind === 'starting' || instance?.state === 'starting' || log?.state === 'connecting') return 'starting';
  if (wrapper?.status?.asleep)
    return { text: 'Asleep: its wrapper answers for it, and the next call starts it.', at: wrapper.status.since };
  if (workedAt > 0 && workedAt >= (log?.connectedAt ?? 0))
    return { text: `A call worked at ${timeOfDay(workedAt)}.`, at: workedAt };
  if (evidence?.tools) return { text: 'The agent fetched its tools through the wrapper.', at: evidence.tools.at };
  if (log?.state === 'connected') return { text: "The agent's log shows it connected.", at: log.since };
  if (isRemote) return 'remote';
  if (!instance) return missing ? 'unmatched' : 'not-started';
  const at = Date.parse(instance.startedAt);
  if (wrapper?.status?.state === 'up') return { text: "It answered the agent's handshake through the wrapper.", at };
  if (instance.state !== 'up' || instance.outdated || subject.server.probe.state === 'failed' || !subject.server.tools)
    return 'not-probed';
  return { text: 'The process that the agent started is running, and a probe shows that this client accepts it.', at };
}

function verdictOf(link: Link): Verdict {
  const { agentPid } = link;
  const fault = faultOf(link);
  if (fault && !fault.doubt) {
    const evidence = oneLine(fault.finding?.message ?? fault.evidence ?? '', MAX_EVIDENCE_LENGTH);
    const mends = fault.mends || undefined;
    const lost = isLost(link, fault) || undefined;
    return {
      link,
      fault,
      connection: { agentPid, state: 'broken', evidence, since: isoIfKnown(fault.at), mends, lost },
    };
  }
  const proof = fault?.doubt ?? proofOf(link);
  const connection: Connection =
    typeof proof === 'string'
      ? { agentPid, state: 'unverified', ...DOUBTS[proof] }
      : { agentPid, state: 'ok', evidence: proof.text, since: isoIfKnown(proof.at) };
  return { link, fault, connection };
}

export function verdictsOf(subject: ServerObservations, observations: Observations): Verdict[] {
  return linksOf(subject, observations).map(verdictOf);
}

const UNTROUBLED: readonly Server['state'][] = ['up', 'reachable', 'idle', 'unknown', 'starting'];

/** The server with its connections, and a state that agrees with them. */
export function withConnections(server: Server, verdicts: readonly Verdict[]): Server {
  const connections = verdicts.map(({ connection }) => connection);
  const worst = verdicts.find(({ connection, fault }) => connection.state === 'broken' && fault?.state);
  if (worst?.fault?.state && UNTROUBLED.includes(server.state))
    return { ...server, connections, state: worst.fault.state, since: worst.connection.since };
  const works = connections.length > 0 && connections.every(({ state }) => state === 'ok');
  return { ...server, connections, state: works && server.state === 'unreachable' ? 'reachable' : server.state };
}
