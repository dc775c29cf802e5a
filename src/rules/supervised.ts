// Step 4: is it running, and under something that recovers from a crash?
import { diagnose } from '../model/causes/diagnose.js';
import { agentName } from '../model/agent-name.js';
import { groupBy } from '../model/group-by.js';
import { commandLine, count } from '../model/text.js';
import {
  type MissingInstance,
  type EndedByProbe,
  type Observations,
  RECENT_MS,
  type ServerObservations,
} from '../model/observations.js';
import type { DraftFinding, ServerRule } from './rule.js';
import { timeOfDay, listOf, sentence, fileLocation } from './phrases.js';
import { sourceRule } from './source-rule.js';

const CRASH_LOOP = { exits: 5, withinMs: 60_000 };
/** Claude Code logs "still running" every 30 s during a call. After this many, the call counts as hanging. */
const HANGING_AFTER_REMINDERS = 3;

function wrapAdvice({ registered }: ServerObservations): string {
  return `mcptether fix ${commandLine([registered.name])} --wrap`;
}

function endOrphansAdvice({ registered }: ServerObservations): string {
  return `mcptether fix ${commandLine([registered.name])} --end-orphans`;
}

function reconnectAdvice({ registered }: ServerObservations, { agent }: Pick<MissingInstance, 'agent'>): string {
  const adapter = registered.configs.find((one) => one.adapter.id === agent?.client)?.adapter ?? registered.adapter;
  return sentence(adapter.reconnect(registered.name));
}

function failedStart(
  subject: ServerObservations,
  missingInstance: MissingInstance,
  { agents }: Observations,
): DraftFinding {
  const { server, connections, registered } = subject;
  const { error = '', stderr } =
    connections.find(({ agent }) => agent.process.pid === missingInstance.agentPid)?.connection ?? {};
  const { cause, summary, evidence, remedy } = diagnose({ phase: 'start', error, stderr });
  const why = registered.masker.text(cause === 'unknown' ? error : `${summary}${evidence ? ` (${evidence})` : ''}`);
  const remote = registered.main.winner?.launch?.transport !== 'stdio';
  const holder = cause === 'port-or-lock' && server.instances.find(({ state }) => state === 'orphan');
  const first = holder
    ? `End the earlier instance, process ${holder.pid}, with ${endOrphansAdvice(subject)}.`
    : registered.masker.text(remedy);
  return {
    rule: 'disconnected',
    // The client tries a remote server again by itself, at the latest on the next call.
    severity: remote && server.probe.state === 'ok' ? 'warning' : undefined,
    cause,
    message: sentence(
      `Agent ${agentName(agents, missingInstance.agentPid)} could not ${remote ? 'reach' : 'start'} it${missingInstance.at ? ` at ${timeOfDay(missingInstance.at)}` : ''}: ${why}`,
    ),
    fix: `${cause === 'unknown' ? '' : `${first} `}${reconnectAdvice(subject, missingInstance)}`,
  };
}

function lostInstance(
  subject: ServerObservations,
  missingInstance: MissingInstance,
  { now, agents }: Observations,
): DraftFinding[] {
  const { agent, agentPid, at, sameCommandServers } = missingInstance;
  const { configs, main } = subject.registered;
  const after = agent
    ? configs.find(({ adapter }) => adapter.id === agent.client)?.adapter.afterDeath(agent.mode)
    : 'unknown';
  // A client whose behaviour we do not know may have ended the server on purpose, so the finding expires.
  if (after === 'unknown' && at !== undefined && now - at > RECENT_MS) return [];
  const heard = subject.connections.find((one) => one.agent.process.pid === agentPid)?.connection.heardAt;
  const when = at ? ` at ${timeOfDay(at)}` : heard ? ` some time after ${timeOfDay(heard)}` : '';
  const others = at ? subject.diedWith(at) : [];
  const together = others.length > 0 ? `, together with ${listOf(others)},` : '';
  const wrapped = main.winner !== undefined && subject.supervisors.get(main.winner) === 'mcptether';
  const what = sameCommandServers
    ? `One of ${listOf(sameCommandServers)}, whose processes cannot be told apart, ended`
    : 'Its process ended';
  const outlook = {
    'stays-dead': 'and will not start it again',
    respawns: 'and should start it again on the next call',
    unknown: 'and may have lost its tools',
  }[after ?? 'unknown'];
  return [
    {
      rule: 'disconnected',
      severity: after === 'stays-dead' ? undefined : 'warning',
      message: `${what}${when}${together} while agent ${agentName(agents, agentPid)} is still running ${outlook}.`,
      fix: `${reconnectAdvice(subject, missingInstance)}${wrapped ? '' : ` To survive the next crash: ${wrapAdvice(subject)}`}`,
    },
  ];
}

export const disconnected: ServerRule = (subject, observations) =>
  subject.missingInstances.flatMap((missingInstance) => {
    if (missingInstance.kind === 'failed') return failedStart(subject, missingInstance, observations);
    return missingInstance.kind === 'lost' ? lostInstance(subject, missingInstance, observations) : [];
  });

/** The text of an `ended-by-probe` finding, which `drill` and `fix` print too. */
export function describeEndedByProbe(
  { at, pid, agentPid, saveError }: EndedByProbe,
  { name, adapter }: ServerObservations['registered'],
  agents: Observations['agents'],
): Pick<DraftFinding, 'message' | 'fix'> {
  const later = saveError
    ? `Set its "probe" to "never" in the settings, since this could not be remembered: ${saveError}.`
    : `It will not be probed again unless you ask, with c in the monitor or with mcptether check --server ${commandLine([name])}`;
  return {
    message: `mcptether caused this: it started a second instance at ${timeOfDay(at)}, and process ${pid} of agent ${agentName(agents, agentPid)} then ended.`,
    fix: `${sentence(adapter.reconnect(name))} ${later}`,
  };
}

export const endedByProbe: ServerRule = ({ endedByProbe: ended, registered }, { agents }) =>
  ended.map((instance) => ({ rule: 'ended-by-probe', ...describeEndedByProbe(instance, registered, agents) }));

export const crashLoop: ServerRule = ({ deaths, wrappers, recentEvents }) => {
  // Deaths are counted for each agent or wrapper: five agents that each lose their instance once are no loop.
  const burst = deaths.findLast(
    (last) =>
      deaths.filter(({ at, owner }) => owner === last.owner && at <= last.at && last.at - at <= CRASH_LOOP.withinMs)
        .length >= CRASH_LOOP.exits,
  );
  // A wrapper's backoff spreads failed starts over more than a minute, so those are counted without a time limit.
  const stuck = wrappers.find(({ status }) => (status?.failedStarts ?? 0) >= CRASH_LOOP.exits)?.status;
  if (!burst && !stuck) return [];
  const last = deaths.at(-1) ?? recentEvents.at(-1);
  const how = stuck
    ? `It failed to start ${stuck.failedStarts} times in a row`
    : `It ended ${CRASH_LOOP.exits} times or more within a minute`;
  return [
    {
      rule: 'crash-loop',
      cause: last?.cause,
      message: sentence(last ? `${how}, last at ${timeOfDay(last.at)}: ${last.message}` : how),
      fix: last?.remedy ?? 'Run its command in a terminal to see why it ends.',
    },
  ];
};

export const unresponsive: ServerRule = (subject, { now, agents }) => {
  const { server, wrappers, connections, registered } = subject;
  const restart = `Restart it: mcptether restart ${commandLine([registered.name])}`;
  const stuck = server.instances
    .filter(({ state }) => state === 'unresponsive')
    .map(({ pid, tree }): DraftFinding => {
      const wrapper = wrappers.find((one) => tree.some((row) => row.pid === one.pid));
      if (wrapper?.answering && wrapper.status) {
        const calls = count(wrapper.status.calls.inFlight, 'call');
        return {
          rule: 'unresponsive',
          cause: 'hung',
          message: `It has not answered since ${timeOfDay(wrapper.status.since)}, with ${calls} in flight.`,
          fix: restart,
        };
      }
      const message = wrapper
        ? `Its wrapper, process ${wrapper.pid}, does not answer.`
        : `A process in the tree of ${pid} is stopped.`;
      return {
        rule: 'unresponsive',
        cause: 'hung',
        message,
        fix: `Let it go on with kill -CONT, or ${registered.adapter.reconnect(registered.name)}.`,
      };
    });
  if (stuck.length > 0) return stuck;
  return connections.flatMap(({ agent, connection: { stall, timeouts, reminders, state } }): DraftFinding[] => {
    const hanging = reminders >= HANGING_AFTER_REMINDERS;
    if (!stall || state !== 'connected' || now - stall.at > RECENT_MS || (timeouts < 2 && !hanging)) return [];
    if (subject.missingInstances.some(({ agentPid }) => agentPid === agent.process.pid)) return [];
    const what = timeouts < 2 ? 'A call is hanging' : `${timeouts} calls in a row timed out`;
    return [
      {
        rule: 'unresponsive',
        // A long build looks the same as a hang, until something times out.
        severity: timeouts === 0 ? 'warning' : undefined,
        cause: 'hung',
        message: sentence(
          `${what} for agent ${agentName(agents, agent.process.pid)}: ${registered.masker.text(stall.text)}`,
        ),
        fix: wrappers.length > 0 ? restart : reconnectAdvice(subject, { agent }),
      },
    ];
  });
};

export const supervision: ServerRule = (subject, observations) => {
  const { registered, supervisors, server } = subject;
  const winners = registered.entries.filter(({ state, launch }) => state === 'active' && launch?.transport === 'stdio');
  const drafts = winners.flatMap((winner): DraftFinding[] => {
    const at = { file: winner.file, line: winner.line };
    const supervisor = supervisors.get(winner);
    // The user's own launch script may start our wrapper in a way that its entry does not show.
    if (
      supervisor === 'mcptether' ||
      (server.instances.length > 0 && server.instances.every((one) => one.supervisor === 'mcptether' && !one.outdated))
    )
      return [];
    if (supervisor === 'shell-loop') {
      const message = `${fileLocation(winner, observations)} restarts it in a shell loop. The new process never gets the handshake, so calls hang or fail while the client shows it connected.`;
      return [{ ...at, rule: 'naive-restart-loop', message, fix: `Replace the loop: ${wrapAdvice(subject)}` }];
    }
    return [
      {
        ...at,
        rule: 'unsupervised',
        message: `${fileLocation(winner, observations)} starts it directly, so nothing brings it back after a crash.`,
        fix: `Wrap it: ${wrapAdvice(subject)}`,
      },
    ];
  });
  // A remote entry has no command to wrap, but its server may be a process on this machine.
  const listener =
    winners.length === 0 &&
    server.instances.find(
      ({ supervisor, agentPid, state }) => supervisor === 'none' && agentPid === null && state === 'up',
    );
  if (!listener) return drafts;
  const message = `Process ${listener.pid} listens for it, and nothing brings it back after a crash.`;
  return [{ rule: 'unsupervised', message, fix: 'Run it as a systemd unit, or in a container with a restart policy.' }];
};

export const orphans: ServerRule = (subject, { agents }) => {
  const found = subject.server.instances.filter(({ state }) => state === 'orphan');
  return [...groupBy(found, ({ agentPid }) => agentPid)].map(([agentPid, instances]) => {
    const listed = `${count(instances.length, 'instance')} (${listOf(instances.map(({ pid }) => String(pid)))})`;
    const them = instances.length === 1 ? 'it' : 'them';
    return {
      rule: 'orphan',
      message:
        agentPid === null
          ? `${listed} outlived the agent that started ${them}.`
          : `Agent ${agentName(agents, agentPid)} reconnected and abandoned ${listed}, still running with any port or lock held.`,
      fix: `End ${them}: ${endOrphansAdvice(subject)}`,
    };
  });
};

export const hardExits = sourceRule(
  'hard-exit',
  'Shut down through sys.exit or by cancelling the main task, so that replies are flushed and clean-up runs.',
);
