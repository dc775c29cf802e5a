// Finds, for each live agent, which of its stdio servers run and which are missing.
import { groupBy } from '../../model/group-by.js';
import type { MissingInstance } from '../../model/observations.js';
import { processKey } from '../../model/process.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { AgentLogs } from '../agents/logs.js';
import type { FoundAgent } from '../agents/finder.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import { findAbandoned } from './abandoned.js';
import { ConnectionHistory, GRACE_MS, type TrackedConnection } from './connection-history.js';
import type { AgentConnection, MatchedProcesses, ProcessMatcher } from './process-matcher.js';
import { isLeftoverPipeline } from './process-tree.js';
import type { TrackingPass } from './tracking-pass.js';

function commandKey({ winner, key }: AgentConnection): string {
  return winner?.launch?.transport === 'stdio' && !winner.processKeys
    ? JSON.stringify([winner.launch.command, winner.launch.args])
    : key;
}

function isClosed({ log }: AgentConnection): boolean {
  return log.state === 'released' || log.state === 'failed' || log.state === 'dropped';
}

export class ConnectionTracker {
  readonly #table: ProcessTable;
  readonly #matcher: ProcessMatcher;
  readonly #logs: AgentLogs;
  readonly #histories = new Map<string, ConnectionHistory>();

  constructor(table: ProcessTable, matcher: ProcessMatcher, logs: AgentLogs) {
    this.#table = table;
    this.#matcher = matcher;
    this.#logs = logs;
  }

  track(configuredServers: readonly ConfiguredServer[], pass: TrackingPass): void {
    const current = new Set<string>();
    this.#matcher.forgetEnded();
    for (const agent of pass.agents) {
      const connections = this.#connectionsOf(agent, configuredServers);
      for (const { key } of connections) current.add(key);
      const matched = this.#matcher.match(
        agent,
        connections,
        (one) => this.#historyOf(one).hasHadProcess,
        pass.agentPids,
      );
      const abandoned = this.#trackAbandoned(agent, connections, matched, pass);
      const matches = matched.matches.filter(
        ({ row }) => !abandoned.has(row.pid) && !isLeftoverPipeline(this.#table.tree(row), pass.now),
      );
      for (const group of groupBy(connections, commandKey).values())
        this.#trackGroup(agent, group, { ...matched, matches }, pass);
    }
    for (const key of this.#histories.keys()) if (!current.has(key)) this.#histories.delete(key);
  }

  #historyOf({ key }: AgentConnection): ConnectionHistory {
    const history = this.#histories.get(key) ?? new ConnectionHistory(this.#table);
    this.#histories.set(key, history);
    return history;
  }

  #connectionsOf(agent: FoundAgent, configuredServers: readonly ConfiguredServer[]): TrackedConnection[] {
    const agentKey = processKey(agent.process);
    return configuredServers.flatMap((configured) => {
      const { id, name, configs } = configured.registered;
      const config = configs.find((one) => one.agent !== undefined && processKey(one.agent.process) === agentKey);
      if (!config) return [];
      const { entries, winner, adapter, resolution } = config;
      return {
        key: `${agentKey}\0${agent.servesAllFolders ? id : name}`,
        name,
        agent,
        adapter,
        configured,
        entries,
        winner,
        log: this.#logs.connection(agent, name),
        definedBySubagent: resolution.subagentServers?.includes(name) === true,
      };
    });
  }

  /** Returns the pids of the processes that the agent has abandoned. */
  #trackAbandoned(
    agent: FoundAgent,
    connections: readonly TrackedConnection[],
    matched: MatchedProcesses,
    pass: TrackingPass,
  ): Set<number> {
    const pids = new Set<number>();
    for (const { row, connection, since } of findAbandoned(agent, connections, matched)) {
      // The client may still be ending it.
      if (pass.now < since + GRACE_MS) {
        pass.wakeAt(since + GRACE_MS);
        continue;
      }
      pids.add(row.pid);
      pass
        .resultFor(connection.configured)
        .instances.push(this.#historyOf(connection).abandoned(connection, row, pass));
    }
    return pids;
  }

  /**
   * The processes of servers with the same command cannot be told apart, so such a group shares them out in order of pid.
   * Most groups have one server.
   */
  #trackGroup(
    agent: FoundAgent,
    group: readonly TrackedConnection[],
    { matches, unclear }: MatchedProcesses,
    pass: TrackingPass,
  ): void {
    const processes = matches
      .filter(({ connectionKey }) => group.some(({ key }) => key === connectionKey))
      .sort((a, b) => a.row.pid - b.row.pid);
    const open = group.filter((connection) => !isClosed(connection));
    const tooFew = processes.length > 0 && processes.length < open.length;
    const openNames = tooFew ? open.map(({ name }) => name) : undefined;
    const ordered = [...open, ...group.filter(isClosed)];
    const missing = ordered.map((connection, index) => {
      const history = this.#historyOf(connection);
      // The last server takes any processes that are left over.
      const own = processes.slice(index, index < ordered.length - 1 ? index + 1 : undefined);
      const instances = own.map((match) => history.running(connection, match, pass, group.length > 1));
      pass.resultFor(connection.configured).instances.push(...instances);
      if (own.length > 0) return undefined;
      const candidates = isClosed(connection) ? undefined : (openNames ?? unclear.get(connection.key));
      return history.missing(connection, pass, unclear.has(connection.key), candidates);
    });
    // With too few processes, any of the open connections may be the one that lost its process.
    const undecided: MissingInstance = { kind: 'unclear', agent, agentPid: agent.process.pid };
    const shared = tooFew ? (missing.find((one) => one?.sameCommandServers) ?? undecided) : undefined;
    for (const [index, connection] of ordered.entries()) {
      const missingInstance = (isClosed(connection) ? undefined : shared) ?? missing[index];
      if (missingInstance) pass.resultFor(connection.configured).missingInstances.push(missingInstance);
    }
  }
}
