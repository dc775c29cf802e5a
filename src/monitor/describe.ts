// Turns what the collectors hold, which includes secrets, into the masked agents and servers of the snapshot.
import type { ConfigEntry } from '../clients/adapter.js';
import type { RegisteredServer } from '../clients/discovery.js';
import { fallbackShellOf } from '../files/fallback-shell.js';
import { createMasker, type Masker } from '../model/mask.js';
import type { ProcessRow } from '../model/process.js';
import type { Agent, Instance, Probe, Registration, Server, Tools } from '../model/snapshot.js';
import { commandLine, oneLine, plain } from '../model/text.js';
import { filledReferences } from '../analysis/commands/match.js';
import { iso } from '../model/time.js';
import type { Usage } from '../os/usage.js';
import type { ServerObservations } from '../model/observations.js';
import type { TrackedInstance, TrackedServer } from './instances/tracked-server.js';
import type { ConfiguredServer } from './config/configured-server.js';
import type { FoundAgent } from './agents/finder.js';
import { stderrLines } from './tools/prober.js';

const MAX_TREE_ROWS = 30;

/** Masking is slow and a snapshot is built often, so what cannot change is described once. */
export class DescriptionCache {
  readonly registrations = new WeakMap<ConfiguredServer, Registration[]>();
  readonly commands = new WeakMap<ProcessRow, string>();
}

export function safePath(path: string): string {
  return plain(path).replaceAll('\n', ' ');
}

export function describeAgent({
  client,
  process,
  project,
  servesAllFolders,
  mode,
  label,
  sessionId,
}: FoundAgent): Agent {
  return {
    pid: process.pid,
    client,
    project: servesAllFolders ? null : safePath(project),
    mode,
    label,
    sessionId: sessionId && oneLine(sessionId),
    startedAt: iso(process.startedAt),
  };
}

/** For reading, not for a shell: `${HOME}/x` is shown as its file has it. */
function quotedIfSpaced(word: string): string {
  return /^\S+$/.test(word) ? word : commandLine([word]);
}

function describeEntry(entry: ConfigEntry, { registered, supervisors }: ConfiguredServer): Registration {
  const { scope, file, line, state, reason, written } = entry;
  const { masker, configs } = registered;
  const wins = configs.filter(({ winner }) => winner && winner.key === entry.key);
  const invocation = !written
    ? ''
    : written.transport === 'stdio'
      ? masker
          .args(written.words.slice(fallbackShellOf(written.words)?.length))
          .map(quotedIfSpaced)
          .join(' ')
      : masker.text(written.url);
  return {
    scope,
    file: safePath(file),
    line,
    state,
    reason: reason && oneLine(reason),
    transport: written?.transport,
    invocation: oneLine(invocation, 2000),
    env: Object.keys(written?.transport === 'stdio' ? written.env : {}).map((name) => oneLine(name)),
    headers: Object.keys(written && written.transport !== 'stdio' ? written.headers : {}).map((name) => oneLine(name)),
    supervisor: supervisors.get(entry) ?? 'none',
    agents: [...new Set(wins.flatMap(({ agent }) => agent?.process.pid ?? []))],
  };
}

function commandOf(row: ProcessRow, masker: Masker, { commands }: DescriptionCache): string {
  const command = commands.get(row) ?? oneLine(masker.text(masker.args(row.argv).join(' ')) || row.name);
  commands.set(row, command);
  return command;
}

/** Also masks the values that the agent put in for references such as `${TOKEN}`, which our environment may lack. */
function maskerFor({ top }: TrackedInstance, { entries, secrets, masker }: RegisteredServer): Masker {
  const filled = entries
    .flatMap(({ written }) =>
      written?.transport === 'stdio' ? [...filledReferences(top.argv, written.words).values()] : [],
    )
    .filter((word) => !word.startsWith('/') && !secrets.has(word));
  return filled.length > 0
    ? createMasker([...secrets, ...filled, ...filled.map((word) => word.replace(/^[^=]*=/, ''))])
    : masker;
}

function describeInstance(
  instance: TrackedInstance,
  masker: Masker,
  usage: Usage,
  logged: string,
  cache: DescriptionCache,
): Instance {
  const { top, agentPid, state, supervisorInfo, restarts, startedAt, outdated, tree, wrapper } = instance;
  const calls = wrapper?.status?.calls;
  return {
    pid: top.pid,
    agentPid,
    state,
    supervisor: supervisorInfo.supervisor,
    unit: supervisorInfo.unit && oneLine(supervisorInfo.unit),
    restarts,
    startedAt: iso(startedAt),
    outdated,
    asleep: wrapper?.status?.asleep,
    ...usage,
    tree: tree
      .slice(0, MAX_TREE_ROWS)
      .map(({ row, depth }) => ({ pid: row.pid, depth, command: commandOf(row, masker, cache) })),
    calls: calls && { inFlight: calls.inFlight, total: calls.total, failed: calls.failed, latencyMs: calls.latencyMs },
    stderr: stderrLines(wrapper?.status?.stderr.join('\n') ?? logged, masker),
  };
}

function stateOf(
  { registered }: ConfiguredServer,
  { instances, missingInstances }: TrackedServer,
  probe: Probe,
  connected: boolean,
): Pick<Server, 'state' | 'since'> {
  const instance = (state: Instance['state']): TrackedInstance | undefined =>
    instances.find((one) => one.state === state);
  const worst =
    missingInstances.find(({ kind, sameCommandServers: twins }) => kind === 'lost' && !twins) ??
    missingInstances.find(({ kind }) => kind === 'failed');
  if (worst)
    return {
      state: worst.kind === 'lost' ? 'gone' : 'failed',
      since: worst.at === undefined ? undefined : iso(worst.at),
    };
  const notUp = instance('unresponsive') ?? instance('restarting') ?? instance('starting');
  if (notUp)
    return {
      state: notUp.state,
      since: notUp.wrapper?.status && notUp.wrapper.answering ? iso(notUp.wrapper.status.since) : undefined,
    };
  if (missingInstances.length > 0)
    return { state: missingInstances.every(({ kind }) => kind === 'starting') ? 'starting' : 'unknown' };
  const remote = (registered.main.winner?.launch?.transport ?? 'stdio') !== 'stdio';
  if (remote && probe.state === 'failed' && !instance('up')) return { state: 'unreachable' };
  const running = instance('up') ?? instance('orphan');
  if (running) return { state: running.state, since: iso(running.startedAt) };
  if (!registered.main.winner) return { state: 'off' };
  // An in-process server has no launch and no process: it is up while its agent is connected.
  if (registered.main.winner.scope === 'code' && !registered.main.winner.launch && connected) return { state: 'up' };
  if (!remote) return { state: registered.main.winner.launch ? 'idle' : 'unknown' };
  const answered =
    probe.state === 'ok' || probe.state === 'needs-login' || (probe.state === 'running' && probe.at && !probe.cause);
  return { state: answered || connected ? 'reachable' : 'unknown' };
}

type CollectedForServer = Pick<ServerObservations, 'connections'> & {
  readonly tracked: TrackedServer;
  readonly usageOf: (top: ProcessRow) => Usage;
  readonly tools: Tools | null;
  readonly usage: Server['usage'];
  readonly probe: Probe;
};

export function describeServer(
  configured: ConfiguredServer,
  { tracked, usageOf, connections, tools, usage, probe }: CollectedForServer,
  cache: DescriptionCache,
): Server {
  const { id, name, project, adapter, sharedWith, entries } = configured.registered;
  const described = cache.registrations.get(configured) ?? entries.map((entry) => describeEntry(entry, configured));
  cache.registrations.set(configured, described);
  const logged = ({ agentPid }: TrackedInstance): string =>
    connections.find(({ agent }) => agent.process.pid === agentPid)?.connection.stderr ?? '';
  return {
    id,
    name: oneLine(name),
    project: safePath(project),
    client: adapter.id,
    sharedWith: [...sharedWith],
    ...stateOf(
      configured,
      tracked,
      probe,
      connections.some(({ connection }) => connection.state === 'connected'),
    ),
    registrations: described,
    instances: tracked.instances.map((instance) =>
      describeInstance(
        instance,
        maskerFor(instance, configured.registered),
        usageOf(instance.top),
        logged(instance),
        cache,
      ),
    ),
    connections: [],
    tools,
    usage,
    probe,
  };
}
