// Step 4: is it running, and under something that recovers from a crash?
import { agentName } from '../model/agent-name.js';
import { wrapPrefix } from '../model/code-server.js';
import type { ConfigEntry } from '../model/config-entry.js';
import { groupBy } from '../model/group-by.js';
import { commandLine, count } from '../model/text.js';
import type { EndedByProbe, Observations, RawEvent, ServerObservations } from '../model/observations.js';
import { processKey } from '../model/process.js';
import { timeOfDay } from '../model/time.js';
import type { DraftFinding, ServerRule } from './rule.js';
import { listOf, sentence, fileLocation, fixCommand, howToReconnect } from './phrases.js';
import { sourceRule } from './source-rule.js';

const CRASH_LOOP = { exits: 5, withinMs: 60_000 };
export const MAX_FAILED_STARTS = 5;

export function wrapAdvice(subject: ServerObservations): string {
  const { registered } = subject;
  const { winner } = registered.main;
  if (winner?.scope === 'code' || winner?.given === 'command')
    return `in ${winner.file}, put ${wrapPrefix(registered.name)} before the server's own command.`;
  return fixCommand(subject, '--wrap');
}

export function endOrphansAdvice(subject: ServerObservations): string {
  return fixCommand(subject, '--end-orphans');
}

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
    fix: `${sentence(
      howToReconnect(
        adapter,
        name,
        agents.find((one) => one.pid === agentPid),
      ),
    )} ${later}`,
  };
}

export const endedByProbe: ServerRule = ({ endedByProbe: ended, registered }, { agents }) =>
  ended.map((instance) => ({ rule: 'ended-by-probe', ...describeEndedByProbe(instance, registered, agents) }));

/** When the agent or wrapper `owner` last showed that the server works. For a listener, which has no owner, any agent counts. */
export function lastSeenWorking({ connections, wrappers }: ServerObservations, owner: string | undefined): number {
  const logged = connections
    .filter(({ agent }) => owner === undefined || owner === processKey(agent.process))
    .flatMap(({ connection: { workedAt = 0, connectedAt = 0 } }) => [workedAt, connectedAt]);
  return Math.max(0, ...logged, wrappers.find(({ id }) => id === owner)?.status?.evidence?.workedAt ?? 0);
}

/** A server that crashes in each call starts well every time, so a start ends a loop only after failed starts or on request. */
function hasRecovered(subject: ServerObservations, { at, owner, kind }: RawEvent): boolean {
  if (lastSeenWorking(subject, owner) > at) return true;
  const isUp = subject.wrappers.some(({ id, status }) => id === owner && status?.state === 'up');
  const wasRestarted = subject.recentEvents.some((one) => one.owner === owner && one.kind === 'stopped' && one.at > at);
  return isUp && (kind === 'start-failed' || wasRestarted);
}

/** The crash loop of one agent's or wrapper's instance: five agents that each lose theirs once are no loop. */
export function crashLoopOf(
  subject: ServerObservations,
  owner: string | undefined,
): { readonly at?: number; readonly finding: DraftFinding } | undefined {
  const deaths = subject.deaths.filter((death) => death.owner === owner);
  const last = deaths.at(-1);
  const isBurst = deaths.some(
    (end) => deaths.filter(({ at }) => at <= end.at && end.at - at <= CRASH_LOOP.withinMs).length >= CRASH_LOOP.exits,
  );
  // A wrapper's backoff spreads failed starts over more than a minute, so those are counted without a time limit.
  const failedStarts = subject.wrappers.find(({ id }) => id === owner)?.status?.failedStarts ?? 0;
  const isStuck = failedStarts >= MAX_FAILED_STARTS;
  if (!isStuck && (!isBurst || !last || hasRecovered(subject, last))) return undefined;
  const { isRemote } = subject;
  const how = isStuck
    ? `It ${isRemote ? 'could not be reached' : 'failed to start'} ${failedStarts} times in a row`
    : `${isRemote ? 'Its connection' : 'It'} ended ${CRASH_LOOP.exits} times or more within a minute`;
  const message = sentence(last ? `${how}, last at ${timeOfDay(last.at)}: ${last.message}` : how);
  const fix = last?.remedy ?? 'Run its command in a terminal to see why it ends.';
  return { at: last?.at, finding: { rule: 'crash-loop', cause: last?.cause, message, fix } };
}

export const crashLoop: ServerRule = (subject) => {
  const owners = new Set([...subject.wrappers.map(({ id }) => id), ...subject.deaths.map(({ owner }) => owner)]);
  return [...owners].flatMap((owner) => crashLoopOf(subject, owner)?.finding ?? []).slice(0, 1);
};

export const failedReload: ServerRule = ({ wrappers, registered }) =>
  [...new Set(wrappers.flatMap(({ status }) => status?.reloadError ?? []))].map((error) => ({
    rule: 'reload-failed',
    message: sentence(`Its files changed, and the new process could not start: ${registered.masker.text(error)}`),
    fix: 'Correct the error and save. The old process serves until then.',
  }));

export const unseenWrapper: ServerRule = ({ unseenWrappers = [] }) =>
  unseenWrappers.map((pid) => ({
    rule: 'wrapper-unseen',
    message: `Its wrapper, process ${pid}, has no journal or socket that mcptether can find, so its crashes and calls are not shown.`,
    fix: 'Run both as one user with one HOME, and make that home, /tmp or /dev/shm writable. Then reconnect it.',
  }));

/** A listener belongs to no agent, so no connection reports that it is stopped. */
export const stoppedListener: ServerRule = ({ server }) =>
  server.instances
    .filter(({ state, agentPid }) => state === 'unresponsive' && agentPid === null)
    .map(({ pid }) => ({
      rule: 'unresponsive',
      cause: 'hung',
      message: `A process in the tree of ${pid} is stopped.`,
      fix: 'Let it go on with kill -CONT.',
    }));

/** An agent goes on running what it started before the entry was wrapped. */
function notYetWrapped(
  { registered, server }: ServerObservations,
  { file, line, key }: ConfigEntry,
  { agents }: Observations,
): DraftFinding[] {
  const isBare = (pid: number): boolean =>
    server.instances.some(
      (one) => one.agentPid === pid && one.state !== 'orphan' && one.outdated && one.supervisor !== 'mcptether',
    );
  return registered.configs.flatMap(({ adapter, agent, winner }): DraftFinding[] => {
    if (!agent || winner?.key !== key || !isBare(agent.process.pid)) return [];
    const message = `Its entry is wrapped, but agent ${agentName(agents, agent.process.pid)} still runs the process that it started before.`;
    const fix = `Reconnect to be protected: ${howToReconnect(adapter, registered.name, agent)}.`;
    return [{ rule: 'unsupervised', file, line, message, fix }];
  });
}

/** `job` is the launchd job that started a listener, and does not keep it alive. */
function serviceAdvice(job: string | undefined, { serviceManager }: Observations): string {
  if (job) return `Set KeepAlive to true in the .plist file of its launchd job, ${job}, and load the job again.`;
  const service = { systemd: 'a systemd unit', launchd: 'a launchd job with KeepAlive (in ~/Library/LaunchAgents)' };
  return `Run it as ${serviceManager ? service[serviceManager] : 'a service'}, or in a container with a restart policy.`;
}

export const supervision: ServerRule = (subject, observations) => {
  const { registered, supervisors, server } = subject;
  const winners = registered.entries.filter(({ state, launch }) => state === 'active' && launch?.transport === 'stdio');
  const drafts = winners.flatMap((winner): DraftFinding[] => {
    const at = { file: winner.file, line: winner.line };
    const supervisor = supervisors.get(winner);
    if (supervisor === 'mcptether') return notYetWrapped(subject, winner, observations);
    // The user's own launch script may start our wrapper in a way that its entry does not show.
    if (server.instances.length > 0 && server.instances.every((one) => one.supervisor === 'mcptether' && !one.outdated))
      return [];
    // An entry in code whose process we never saw may well be wrapped.
    if (winner.written?.transport === 'stdio' && winner.written.words.length === 0) return [];
    if (supervisor === 'shell-loop') {
      const message = `${fileLocation(winner, observations)} restarts it in a shell loop. The new process never gets the handshake, so calls hang or fail while the client shows it connected.`;
      return [{ ...at, rule: 'naive-restart-loop', message, fix: `Replace the loop: ${wrapAdvice(subject)}` }];
    }
    // A bare command does not show how agents will start it.
    if (winner.given === 'command') return [];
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
  const fix = serviceAdvice(listener.unit, observations);
  // With no agent, this may be a copy that a CI job started, which says nothing of how the real one is run.
  const exemptFromProduction = observations.gate && !registered.configs.some(({ agent }) => agent);
  return [{ rule: 'unsupervised', message, fix, exemptFromProduction }];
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
  'In the main thread, use sys.exit. In a watchdog thread that would end only the thread: remove the exit, and for a memory limit use mcptether wrap --max-rss 250M, which restarts the server between calls.',
);
