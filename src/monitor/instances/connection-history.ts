// What has been seen of one agent's connection to one stdio server, from poll to poll.
import type { Adapter } from '../../clients/adapter.js';
import { invocationKey } from '../../clients/discovery.js';
import type { MissingInstance, RawEvent } from '../../model/observations.js';
import { byStart, type ProcessRow, processKey } from '../../model/process.js';
import type { Supervisor } from '../../model/snapshot.js';
import { oneLine } from '../../model/text.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { FoundAgent } from '../agents/finder.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { AgentConnection, ProcessMatch } from './process-matcher.js';
import { instanceOf, loopChild } from './process-tree.js';
import type { TrackedInstance } from './tracked-server.js';
import type { TrackingPass } from './tracking-pass.js';

/**
 * How long a process may be missing before it counts as lost. A client that ends a server on purpose says so in its
 * log, but the line takes up to a second to reach the disk.
 */
export const GRACE_MS = 1250;
/** Longer than any client waits for a handshake. */
const MAX_START_MS = 120_000;

export type TrackedConnection = AgentConnection & {
  readonly agent: FoundAgent;
  readonly adapter: Adapter;
  readonly configured: ConfiguredServer;
};

type ConnectionEvent = Pick<RawEvent, 'kind' | 'severity' | 'message' | 'death' | 'identity' | 'isFoundLate'> & {
  readonly at?: number;
};

function report({ agent, configured, name }: TrackedConnection, pass: TrackingPass, event: ConnectionEvent): void {
  pass.report({
    ...event,
    at: event.at ?? pass.now,
    server: oneLine(name),
    serverId: configured.registered.id,
    owner: processKey(agent.process),
    source: 'process',
  });
}

/**
 * Codex in a terminal has its servers started by a background process that sessions share. A server then belongs to the
 * newest session in its project that started before it did.
 */
function sessionThatStarted(
  row: ProcessRow,
  { agent, configured }: TrackedConnection,
  agents: readonly FoundAgent[],
): FoundAgent | undefined {
  const inProject = ({ project }: FoundAgent): boolean =>
    configured.registered.configs.some((one) => one.project === project);
  return agents
    .filter((one) => one.client === agent.client && one.mode === 'interactive' && !one.servesAllFolders)
    .filter((one) => inProject(one) && byStart(one.process, row) <= 0)
    .sort((a, b) => byStart(b.process, a.process))[0];
}

/** Turns what each poll finds for a connection into an instance or a missing instance, and reports each change once. */
export class ConnectionHistory {
  readonly #table: ProcessTable;
  readonly #reportedAbandoned = new Set<string>();
  #lastProcess: ProcessRow | undefined;
  /** Under a shell loop: the server process that the loop was last seen to run. */
  #loopChild: ProcessRow | undefined;
  #supervisor: Supervisor | undefined;
  #restarts = 0;
  #missingSince: number | undefined;
  #reportedLost = false;
  /** See `sessionThatStarted`. */
  #session: FoundAgent | undefined;

  constructor(table: ProcessTable) {
    this.#table = table;
  }

  get hasHadProcess(): boolean {
    return this.#lastProcess !== undefined;
  }

  /** A process that the agent left running when it reconnected. */
  abandoned(connection: TrackedConnection, row: ProcessRow, pass: TrackingPass): TrackedInstance {
    const { agent } = connection;
    if (!this.#reportedAbandoned.has(processKey(row))) {
      this.#reportedAbandoned.add(processKey(row));
      const message = `agent ${agent.label} reconnected and left process ${row.pid} running`;
      report(connection, pass, { kind: 'orphan', severity: 'warning', message, identity: processKey(row) });
    }
    return { ...instanceOf(row, this.#table, pass.wrappers, 'none'), agentPid: agent.process.pid, state: 'orphan' };
  }

  /** With `sharesCommand`, another server has the same command, so this process may really be that one's. */
  running(
    connection: TrackedConnection,
    { row, invocation }: ProcessMatch,
    pass: TrackingPass,
    sharesCommand: boolean,
  ): TrackedInstance {
    const { agent, adapter, configured, entries, winner, log } = connection;
    const entry = entries.find(({ launch }) => invocationKey(launch) === invocation);
    // Once its entry has been edited, a process keeps the supervisor that it started with.
    this.#supervisor =
      (entry && configured.supervisors.get(entry)) ??
      (this.#lastProcess?.pid === row.pid ? this.#supervisor : undefined);
    const instance = instanceOf(row, this.#table, pass.wrappers, this.#supervisor ?? 'none');
    if (!this.#lastProcess || !this.#table.has(this.#lastProcess)) {
      if (this.#lastProcess && !sharesCommand) this.#restarts += 1;
      // Where there is a wrapper's journal or a client's log, that reports the start.
      if (!instance.wrapper && log.state === 'none' && !adapter.logs?.namesConnections) {
        const message = `started by agent ${agent.label}`;
        report(connection, pass, {
          kind: 'started',
          severity: 'info',
          at: row.startedAt,
          message,
          identity: processKey(row),
        });
      }
      this.#loopChild = undefined;
      this.#session = agent.servesAllFolders ? sessionThatStarted(row, connection, pass.agents) : undefined;
    }
    this.#lastProcess = row;
    this.#missingSince = undefined;
    this.#reportedLost = false;
    if (instance.supervisorInfo.supervisor === 'shell-loop') this.#followLoop(connection, instance, pass);

    // A process is not yet a connection: the client may still be waiting for its handshake, or have given up on it.
    const logDecides = adapter.logs?.namesConnections && instance.state === 'up' && !instance.wrapper;
    const agentPid = agent.process.pid;
    if (logDecides && log.state === 'failed' && row.startedAt <= log.since)
      pass.resultFor(configured).missingInstances.push({ kind: 'failed', agent, agentPid, at: log.since });
    return {
      ...instance,
      state: logDecides && (log.state === 'connecting' || log.state === 'failed') ? 'starting' : instance.state,
      agentPid,
      restarts: instance.restarts + this.#restarts,
      outdated: !sharesCommand && invocation !== invocationKey(winner?.launch),
    };
  }

  #followLoop(connection: TrackedConnection, { tree }: TrackedInstance, pass: TrackingPass): void {
    if (this.#loopChild && !this.#table.has(this.#loopChild)) {
      this.#restarts += 1;
      const message = 'ended; its shell loop starts another, with no handshake';
      report(connection, pass, { kind: 'exited', severity: 'warning', death: true, message });
    }
    this.#loopChild = loopChild(tree);
  }

  /**
   * No process was matched to the connection. Returns undefined if none is expected.
   * @param unclear One of the agent's unmatched processes may be this server's.
   * @param candidates One of these servers has lost its process, and nothing shows which.
   */
  missing(
    connection: TrackedConnection,
    pass: TrackingPass,
    unclear: boolean,
    candidates?: readonly string[],
  ): MissingInstance | undefined {
    const { adapter, entries, winner, log } = connection;
    if (this.#session && !this.#table.has(this.#session.process)) return undefined;
    const agent = this.#session ?? connection.agent;
    const about = { agent, agentPid: agent.process.pid };
    // An agent may run an entry that its files do not show as approved.
    const entry = winner ?? entries.find(({ state }) => state === 'unapproved');
    if (!entry || log.state === 'released') return undefined;
    if (log.state === 'failed') return { ...about, kind: 'failed', at: log.since };
    if (entry.launch?.transport !== 'stdio' || (entry.fromApp && !this.#lastProcess)) return undefined;
    if (log.state === 'connecting')
      return { ...about, kind: pass.now - log.since < MAX_START_MS ? 'starting' : 'unclear' };
    if (unclear && !candidates) return { ...about, kind: 'unclear' };
    if (log.state === 'none' && !this.#lastProcess) return undefined;

    this.#missingSince ??= pass.now;
    if (!pass.skipGracePeriod && pass.now - this.#missingSince < GRACE_MS) {
      pass.wakeAt(this.#missingSince + GRACE_MS);
      return { ...about, kind: 'unclear' };
    }
    const at = log.state === 'dropped' ? log.since : this.#lastProcess && this.#missingSince;
    if (!this.#reportedLost) {
      this.#reportedLost = true;
      const which = candidates ? `one of ${oneLine(candidates.join(', '))} is ` : '';
      report(connection, pass, {
        kind: 'gone',
        severity: adapter.afterDeath(agent.mode) === 'stays-dead' ? 'error' : 'warning',
        at,
        message: `${which}${at ? 'gone' : 'found gone'}, agent ${agent.label} still running`,
        isFoundLate: at === undefined || undefined,
        // A dropped connection has been counted as a death already, from the client's log.
        death: at !== undefined && log.state !== 'dropped',
      });
    }
    return { ...about, kind: 'lost', at, sameCommandServers: candidates };
  }
}
