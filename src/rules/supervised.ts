// Step 4: is it running, and under something that recovers from a crash?
import { diagnose } from '../model/causes/diagnose.js';
import { groupBy } from '../model/group-by.js';
import { commandLine, count } from '../model/text.js';
import { type MissingInstance, type EndedByProbe, RECENT_MS, type ServerObservations } from '../model/observations.js';
import type { DraftFinding, ServerRule } from './rule.js';
import { clock, listOf, sentence, where } from './phrases.js';
import { sourceRule } from './source-rule.js';

const CRASH_LOOP = { exits: 5, withinMs: 60_000 };
/** Claude Code says "still running" every 30 s. One slow call is no fault, so it has to last a while. */
const LONG_CALL_REMINDERS = 3;

function wrapAdvice({ registered }: ServerObservations): string {
  return `mcptether fix ${commandLine([registered.name])} --wrap`;
}

function endOrphansAdvice({ registered }: ServerObservations): string {
  return `mcptether fix ${commandLine([registered.name])} --end-orphans`;
}

function reconnect({ registered }: ServerObservations, { agent }: Pick<MissingInstance, 'agent'>): string {
  const adapter = registered.configs.find((one) => one.adapter.id === agent?.client)?.adapter ?? registered.adapter;
  return sentence(adapter.reconnect(registered.name));
}

function failedStart(subject: ServerObservations, missingInstance: MissingInstance): DraftFinding {
  const { server, connections, registered } = subject;
  const { error = '', stderr } =
    connections.find(({ agent }) => agent.process.pid === missingInstance.agentPid)?.connection ?? {};
  const { cause, summary, evidence, remedy } = diagnose({ phase: 'start', error, stderr });
  const why = registered.masker.text(cause === 'unknown' ? error : `${summary}${evidence ? ` (${evidence})` : ''}`);
  const remote = registered.main.winner?.launch?.transport !== 'stdio';
  const holder = cause === 'port-or-lock' && server.instances.find(({ state }) => state === 'orphan');
  const first = holder
    ? `End the earlier copy, process ${holder.pid}, with ${endOrphansAdvice(subject)}.`
    : registered.masker.text(remedy);
  return {
    rule: 'disconnected',
    // The client tries a remote server again by itself, at the latest on the next call.
    severity: remote && server.probe.state === 'ok' ? 'warning' : undefined,
    cause,
    message: sentence(
      `Agent ${missingInstance.agentPid} could not ${remote ? 'reach' : 'start'} it${missingInstance.at ? ` at ${clock(missingInstance.at)}` : ''}: ${why}`,
    ),
    fix: `${cause === 'unknown' ? '' : `${first} `}${reconnect(subject, missingInstance)}`,
  };
}

function death(subject: ServerObservations, missingInstance: MissingInstance, now: number): DraftFinding[] {
  const { agent, agentPid, at, sameCommandServers: twins } = missingInstance;
  const { configs, main } = subject.registered;
  const after = agent
    ? configs.find(({ adapter }) => adapter.id === agent.client)?.adapter.afterDeath(agent.mode)
    : 'unknown';
  // Such a client may well have ended the server on purpose, so this is news rather than a state.
  if (after === 'unknown' && at !== undefined && now - at > RECENT_MS) return [];
  const heard = subject.connections.find((one) => one.agent.process.pid === agentPid)?.connection.heardAt;
  const when = at ? ` at ${clock(at)}` : heard ? ` some time after ${clock(heard)}` : '';
  const others = at ? subject.diedWith(at) : [];
  const company = others.length > 0 ? `, together with ${listOf(others)},` : '';
  const wrapped = main.winner !== undefined && subject.supervisors.get(main.winner) === 'mcptether';
  const what = twins ? `One of ${listOf(twins)}, whose processes cannot be told apart, ended` : 'Its process ended';
  const outlook = {
    'stays-dead': 'and will not start it again',
    respawns: 'and should start it again on the next call',
    unknown: 'and may have lost its tools',
  }[after ?? 'unknown'];
  return [
    {
      rule: 'disconnected',
      severity: after === 'stays-dead' ? undefined : 'warning',
      message: `${what}${when}${company} while agent ${agentPid} is still running ${outlook}.`,
      fix: `${reconnect(subject, missingInstance)}${wrapped ? '' : ` To survive the next crash: ${wrapAdvice(subject)}`}`,
    },
  ];
}

export const disconnected: ServerRule = (subject, { now }) =>
  subject.missingInstances.flatMap((missingInstance) => {
    if (missingInstance.kind === 'failed') return failedStart(subject, missingInstance);
    return missingInstance.kind === 'lost' ? death(subject, missingInstance, now) : [];
  });

/** Also what `drill` and `fix` print. */
export function describeEndedByProbe(
  { at, pid, agentPid, saveError: unsaved }: EndedByProbe,
  { name, adapter }: ServerObservations['registered'],
): Pick<DraftFinding, 'message' | 'fix'> {
  const later = unsaved
    ? `Set its "probe" to "never" in the settings, since this could not be remembered: ${unsaved}.`
    : `It will not be probed again unless you ask, with c in the monitor or with mcptether check --server ${commandLine([name])}`;
  return {
    message: `mcptether caused this: it started a second instance at ${clock(at)}, and process ${pid} of agent ${agentPid} then ended.`,
    fix: `${sentence(adapter.reconnect(name))} ${later}`,
  };
}

export const endedByProbe: ServerRule = ({ endedByProbe: harms, registered }) =>
  harms.map((harm) => ({ rule: 'ended-by-probe', ...describeEndedByProbe(harm, registered) }));

export const crashLoop: ServerRule = ({ deaths, wrappers, recentEvents }) => {
  // Five agents that each lose their copy once are no loop.
  const burst = deaths.findLast(
    (last) =>
      deaths.filter(({ at, owner }) => owner === last.owner && at <= last.at && last.at - at <= CRASH_LOOP.withinMs)
        .length >= CRASH_LOOP.exits,
  );
  // With backoff the exits thin out, but a server that still cannot start is no better.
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
      message: sentence(last ? `${how}, last at ${clock(last.at)}: ${last.message}` : how),
      fix: last?.remedy ?? 'Run its command in a terminal to see why it ends.',
    },
  ];
};

export const unresponsive: ServerRule = (subject, { now }) => {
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
          message: `It has not answered since ${clock(wrapper.status.since)}, with ${calls} in flight.`,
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
    const hanging = reminders >= LONG_CALL_REMINDERS;
    if (!stall || state !== 'connected' || now - stall.at > RECENT_MS || (timeouts < 2 && !hanging)) return [];
    if (subject.missingInstances.some(({ agentPid }) => agentPid === agent.process.pid)) return [];
    const what = timeouts < 2 ? 'A call is hanging' : `${timeouts} calls in a row timed out`;
    return [
      {
        rule: 'unresponsive',
        // A long build looks the same as a hang, until something times out.
        severity: timeouts === 0 ? 'warning' : undefined,
        cause: 'hung',
        message: sentence(`${what} for agent ${agent.process.pid}: ${registered.masker.text(stall.text)}`),
        fix: wrappers.length > 0 ? restart : reconnect(subject, { agent }),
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
    // A launcher of the user's own may start our wrapper in a way that its entry does not show.
    if (
      supervisor === 'mcptether' ||
      (server.instances.length > 0 && server.instances.every((one) => one.supervisor === 'mcptether' && !one.outdated))
    )
      return [];
    if (supervisor === 'shell-loop') {
      const message = `${where(winner, observations)} restarts it in a shell loop. The new process never gets the handshake, so calls hang or fail while the client shows it connected.`;
      return [{ ...at, rule: 'naive-restart-loop', message, fix: `Replace the loop: ${wrapAdvice(subject)}` }];
    }
    return [
      {
        ...at,
        rule: 'unsupervised',
        message: `${where(winner, observations)} starts it directly, so nothing brings it back after a crash.`,
        fix: `Wrap it: ${wrapAdvice(subject)}`,
      },
    ];
  });
  const bare =
    winners.length === 0 &&
    server.instances.find(
      ({ supervisor, agentPid, state }) => supervisor === 'none' && agentPid === null && state === 'up',
    );
  if (!bare) return drafts;
  const message = `Process ${bare.pid} listens for it, and nothing brings it back after a crash.`;
  return [{ rule: 'unsupervised', message, fix: 'Run it as a systemd unit, or in a container with a restart policy.' }];
};

export const orphans: ServerRule = (subject) => {
  const found = subject.server.instances.filter(({ state }) => state === 'orphan');
  return [...groupBy(found, ({ agentPid }) => agentPid)].map(([agentPid, instances]) => {
    const listed = `${count(instances.length, 'copy', 'copies')} (${listOf(instances.map(({ pid }) => String(pid)))})`;
    const them = instances.length === 1 ? 'it' : 'them';
    return {
      rule: 'orphan',
      message:
        agentPid === null
          ? `${listed} outlived the agent that started ${them}.`
          : `Agent ${agentPid} reconnected and abandoned ${listed}, still running with any port or lock held.`,
      fix: `End ${them}: ${endOrphansAdvice(subject)}`,
    };
  });
};

export const hardExits = sourceRule(
  'hard-exit',
  'Shut down through sys.exit or by cancelling the main task, so that replies are flushed and clean-up runs.',
);
