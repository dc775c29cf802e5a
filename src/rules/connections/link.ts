// The evidence about one agent's link to one server, picked out of that server's observations.
import type { LiveAgent } from '../../model/agent.js';
import { agentName } from '../../model/agent-name.js';
import type { ClientBehaviour } from '../../model/client-behaviour.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import type { LoggedConnection } from '../../model/connection.js';
import type { MissingInstance, Observations, ServerObservations } from '../../model/observations.js';
import type { Instance } from '../../model/snapshot.js';
import { commandLine } from '../../model/text.js';
import { howToReconnect, sentence } from '../phrases.js';

export type Link = {
  readonly subject: ServerObservations;
  readonly observations: Observations;
  readonly agentPid: number;
  /** Undefined when only our wrapper's journal knows of the agent. */
  readonly agent?: LiveAgent;
  /** What messages call the agent. */
  readonly label: string;
  readonly adapter: ClientBehaviour;
  readonly entry?: ConfigEntry;
  readonly isRemote: boolean;
  /** Undefined while the client's log says nothing about this server. */
  readonly log?: LoggedConnection;
  /** The newest that the agent started. */
  readonly instance?: Instance;
  readonly wrapper?: ServerObservations['wrappers'][number];
  readonly missing?: MissingInstance;
  /** When a call last worked, by the log or the wrapper; 0 if none is known to have. */
  readonly workedAt: number;
};

function linkOf(subject: ServerObservations, observations: Observations, agentPid: number): Link {
  const { server, connections, missingInstances, wrappers, registered } = subject;
  const logged = connections.find(({ agent }) => agent.process.pid === agentPid);
  const missing = missingInstances.find((one) => one.agentPid === agentPid);
  const agent = logged?.agent ?? missing?.agent;
  const config =
    registered.configs.find((one) => one.agent?.process.pid === agentPid) ??
    registered.configs.find(({ adapter }) => adapter.id === agent?.client) ??
    registered.main;
  const instance = server.instances
    .filter((one) => one.agentPid === agentPid && one.state !== 'orphan')
    .toSorted((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt))[0];
  const wrapper = wrappers.find(({ pid }) => instance?.tree.some((row) => row.pid === pid));
  const log = logged?.connection.state === 'none' ? undefined : logged?.connection;
  return {
    subject,
    observations,
    agentPid,
    agent,
    label: agentName(observations.agents, agentPid),
    adapter: config.adapter,
    entry: config.winner,
    isRemote: !instance && (config.winner?.launch?.transport ?? 'stdio') !== 'stdio',
    log,
    instance,
    wrapper,
    missing,
    workedAt: Math.max(log?.workedAt ?? 0, wrapper?.status?.evidence?.workedAt ?? 0),
  };
}

function hasTrace({ log, instance, missing }: Link): boolean {
  return log !== undefined || instance !== undefined || missing !== undefined;
}

/** One for each live agent that has the server, or should have it. */
export function linksOf(subject: ServerObservations, observations: Observations): Link[] {
  const pids = new Set([
    ...subject.connections.map(({ agent }) => agent.process.pid),
    ...subject.missingInstances.map(({ agentPid }) => agentPid),
    ...subject.server.instances.flatMap(({ agentPid, state }) => (state === 'orphan' ? [] : (agentPid ?? []))),
  ]);
  const links = [...pids].map((pid) => linkOf(subject, observations, pid));
  const isExpected = (link: Link): boolean => {
    // The client ended it on purpose.
    if (link.log?.state === 'released' && !link.instance) return false;
    if (hasTrace(link)) return true;
    // The app's own connection stands for it.
    if (link.entry?.fromApp) return false;
    // An editor starts a server only when a chat needs it, and a background process only for a session.
    if (link.agent?.servesAllFolders) return link.isRemote;
    // Codex in a terminal has its servers started by such a background process, whose connection stands for it.
    return !links.some((other) => other.agent?.servesAllFolders && other.adapter === link.adapter && hasTrace(other));
  };
  return links.filter(isExpected);
}

/** Whether the state in the log is about the agent's present instance. Most clients log a failure, but no later success. */
export function isLogCurrent({ log, instance, wrapper, workedAt }: Link): boolean {
  const startedAt = wrapper?.status?.evidence?.handshake?.at ?? (instance ? Date.parse(instance.startedAt) : 0);
  return log !== undefined && log.since > Math.max(startedAt, workedAt);
}

export function reconnectAdvice({ adapter, subject, agent }: Link): string {
  return sentence(howToReconnect(adapter, subject.registered.name, agent));
}

/** How to get a new server process, or a new session, for this agent. */
export function restartAdvice(link: Link): string {
  const name = commandLine([link.subject.registered.name]);
  return link.wrapper ? `Restart it: mcptether restart ${name}` : reconnectAdvice(link);
}
