// Each live agent's stdio servers: which run, and which it has lost.
import type { Adapter } from '../../clients/adapter.js';
import { invocationKey } from '../../clients/discovery.js';
import { groupBy } from '../../model/group-by.js';
import { type ProcessRow, processKey } from '../../model/process.js';
import type { Severity } from '../../model/rules.js';
import type { Supervisor } from '../../model/snapshot.js';
import { oneLine } from '../../model/text.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { MissingInstance, RawEvent } from '../../model/observations.js';
import type { AgentLogs } from '../agent-logs.js';
import { findAbandoned } from './abandoned.js';
import { instanceOf, isLeftoverPipeline, loopChild } from './process-tree.js';
import type { ProcessMatch, ProcessMatcher, MatchedProcesses, AgentConnection } from './process-matcher.js';
import { type TrackedInstance } from './tracked-server.js';
import type { ConfiguredServer } from '../config-loader.js';
import type { TrackingPass } from './tracking-pass.js';
import type { FoundAgent } from '../agents.js';

/**
 * How long a missing process waits before it is called lost. A client that ends a server on purpose says so in its
 * log, but the line takes up to a second to reach the disk.
 */
export const GRACE_MS = 1250;
/** Longer than any client waits for a handshake. */
const MAX_START_MS = 120_000;

type ConfiguredSeat = AgentConnection & { readonly configured: ConfiguredServer; readonly adapter: Adapter };

/** What we have seen of one seat. */
type History = {
  last?: ProcessRow;
  loopChild?: ProcessRow;
  supervisor?: Supervisor;
  restarts: number;
  missingSince?: number;
  announced?: boolean;
  /** The abandoned processes that have been announced. */
  abandoned?: readonly string[];
  /** Under a background server that sessions share: the session that this process was started for. */
  session?: FoundAgent;
};

function wordsOf({ winner }: AgentConnection): string | undefined {
  return winner?.launch?.transport === 'stdio'
    ? JSON.stringify([winner.launch.command, winner.launch.args])
    : undefined;
}

export class ConnectionTracker {
  readonly #table: ProcessTable;
  readonly #matcher: ProcessMatcher;
  readonly #logs: AgentLogs;
  #histories = new Map<string, History>();
  #agents: readonly FoundAgent[] = [];

  constructor(table: ProcessTable, matcher: ProcessMatcher, logs: AgentLogs) {
    this.#table = table;
    this.#matcher = matcher;
    this.#logs = logs;
  }

  track(agents: readonly FoundAgent[], configuredServers: readonly ConfiguredServer[], pass: TrackingPass): void {
    const histories = new Map<string, History>();
    this.#agents = agents;
    this.#matcher.forgetEnded();
    for (const agent of agents) {
      const seats = this.#seatsOf(agent, configuredServers);
      const historyOf = ({ key }: AgentConnection): History => {
        const history = histories.get(key) ?? this.#histories.get(key) ?? { restarts: 0 };
        histories.set(key, history);
        return history;
      };
      const wrapperIn = (row: ProcessRow): string | undefined =>
        this.#table
          .tree(row)
          .map((one) => pass.wrappers.get(one.row.pid)?.name)
          .find(Boolean);
      const matched = this.#matcher.of(agent, seats, (seat) => historyOf(seat).last !== undefined, wrapperIn);
      const alike = groupBy(seats, (seat) => wordsOf(seat) ?? seat.key);
      const { matches, unclear } = matched;
      const abandoned = this.#placeAbandoned(agent, seats, matched, historyOf, pass);
      const live = matches.filter(
        ({ row }) => !abandoned.has(row.pid) && !isLeftoverPipeline(this.#table.tree(row), pass.now),
      );
      for (const group of alike.values()) this.#seat(agent, group, { matches: live, unclear }, historyOf, pass);
    }
    this.#histories = histories;
  }

  /** Returns their pids. */
  #placeAbandoned(
    agent: FoundAgent,
    seats: readonly ConfiguredSeat[],
    matched: MatchedProcesses,
    historyOf: (seat: AgentConnection) => History,
    pass: TrackingPass,
  ): Set<number> {
    const pids = new Set<number>();
    for (const { row, seat, since } of findAbandoned(agent, seats, matched)) {
      // The client may still be ending it.
      if (pass.now < since + GRACE_MS) {
        pass.wakeAt(since + GRACE_MS);
        continue;
      }
      pids.add(row.pid);
      const instance = instanceOf(row, this.#table, pass.wrappers, 'none');
      pass.resultFor(seat.configured).instances.push({ ...instance, agentPid: agent.process.pid, state: 'orphan' });
      const history = historyOf(seat);
      if (history.abandoned?.includes(processKey(row))) continue;
      history.abandoned = [...(history.abandoned ?? []), processKey(row)];
      const message = `agent ${agent.label} reconnected and left process ${row.pid} running`;
      this.#tell(agent, seat, pass, { kind: 'orphan', severity: 'warning', message });
    }
    return pids;
  }

  /** Nothing outside tells apart servers with one command, so they come as a group. Most groups are of one. */
  #seat(
    agent: FoundAgent,
    group: readonly ConfiguredSeat[],
    { matches, unclear }: Pick<MatchedProcesses, 'matches' | 'unclear'>,
    historyOf: (seat: AgentConnection) => History,
    pass: TrackingPass,
  ): void {
    const pool = matches
      .filter(({ seat }) => group.some(({ key }) => key === seat))
      .sort((a, b) => a.row.pid - b.row.pid);
    const idle = (seat: AgentConnection): boolean => ['released', 'failed', 'dropped'].includes(seat.connection.state);
    const due = group.filter((seat) => !idle(seat));
    const twins = pool.length > 0 && pool.length < due.length ? due.map(({ name }) => name) : undefined;
    const queue = [...due, ...group.filter(idle)];
    const missingInstances = queue.map((seat, index) => {
      const own = pool.slice(index, index < queue.length - 1 ? index + 1 : undefined);
      const instances = own.map((match) => this.#running(agent, seat, match, historyOf(seat), pass, group.length > 1));
      pass.resultFor(seat.configured).instances.push(...instances);
      const candidates = idle(seat) ? undefined : (twins ?? unclear.get(seat.key));
      return own.length > 0
        ? undefined
        : this.#absent(agent, seat, historyOf(seat), pass, unclear.has(seat.key), candidates);
    });
    // What befell one of the twins may have befallen any of them.
    const shared =
      twins &&
      (missingInstances.find((one) => one?.sameCommandServers) ?? {
        kind: 'unclear' as const,
        agent,
        agentPid: agent.process.pid,
      });
    for (const [index, seat] of queue.entries()) {
      const missingInstance = (idle(seat) ? undefined : shared) ?? missingInstances[index];
      if (missingInstance) pass.resultFor(seat.configured).missingInstances.push(missingInstance);
    }
  }

  #seatsOf(agent: FoundAgent, configuredServers: readonly ConfiguredServer[]): ConfiguredSeat[] {
    const owner = processKey(agent.process);
    return configuredServers.flatMap((configured) => {
      const { id, name, configs } = configured.registered;
      const config = configs.find((one) => one.agent !== undefined && processKey(one.agent.process) === owner);
      if (!config) return [];
      const { entries, winner, adapter, resolution } = config;
      return {
        key: `${owner}\0${agent.servesAllFolders ? id : name}`,
        name,
        entries,
        winner,
        configured,
        adapter,
        connection: this.#logs.connection(agent, name),
        definedBySubagent: resolution.subagentServers?.includes(name) === true,
      };
    });
  }

  #tell(
    agent: FoundAgent,
    { configured, name }: ConfiguredSeat,
    pass: TrackingPass,
    news: Pick<RawEvent, 'kind' | 'message' | 'death'> & { severity: Severity; at?: number },
  ): void {
    const { id } = configured.registered;
    pass.report({
      ...news,
      at: news.at ?? pass.now,
      server: oneLine(name),
      serverId: id,
      owner: processKey(agent.process),
      source: 'process',
    });
  }

  #running(
    agent: FoundAgent,
    seat: ConfiguredSeat,
    { row, invocation }: ProcessMatch,
    history: History,
    pass: TrackingPass,
    twin: boolean,
  ): TrackedInstance {
    const entry = seat.entries.find(({ launch }) => invocationKey(launch) === invocation);
    history.supervisor =
      (entry && seat.configured.supervisors.get(entry)) ??
      (history.last?.pid === row.pid ? history.supervisor : undefined);
    const instance = instanceOf(row, this.#table, pass.wrappers, history.supervisor ?? 'none');
    if (!history.last || !this.#table.has(history.last)) {
      if (history.last && !twin) history.restarts += 1;
      // A wrapper's journal and a client's log each tell of the start themselves.
      if (!instance.wrapper && seat.connection.state === 'none' && !seat.adapter.logs?.namesConnections) {
        this.#tell(agent, seat, pass, {
          kind: 'started',
          severity: 'info',
          at: row.startedAt,
          message: `started by agent ${agent.label}`,
        });
      }
      history.loopChild = undefined;
      history.session = agent.servesAllFolders ? this.#sessionBehind(agent, seat, row) : undefined;
    }
    Object.assign(history, { last: row, missingSince: undefined, announced: false });
    if (instance.supervisorInfo.supervisor === 'shell-loop') {
      if (history.loopChild && !this.#table.has(history.loopChild)) {
        history.restarts += 1;
        this.#tell(agent, seat, pass, {
          kind: 'exited',
          severity: 'warning',
          death: true,
          message: 'ended; its shell loop starts another, with no handshake',
        });
      }
      history.loopChild = loopChild(instance.tree);
    }
    // A process is not yet a connection: the client may still be waiting for its handshake, or have given up on it.
    const { state, since } = seat.connection;
    const heeded = seat.adapter.logs?.namesConnections && instance.state === 'up' && !instance.wrapper;
    if (heeded && state === 'failed' && row.startedAt <= since) {
      pass
        .resultFor(seat.configured)
        .missingInstances.push({ kind: 'failed', agent, agentPid: agent.process.pid, at: since });
    }
    return {
      ...instance,
      state: heeded && (state === 'connecting' || state === 'failed') ? 'starting' : instance.state,
      agentPid: agent.process.pid,
      restarts: instance.restarts + history.restarts,
      outdated: !twin && invocation !== invocationKey(seat.winner?.launch),
    };
  }

  /** Codex in a terminal has its servers started by a background process: the newest session before them asked for them. */
  #sessionBehind({ client }: FoundAgent, { configured }: ConfiguredSeat, row: ProcessRow): FoundAgent | undefined {
    const here = ({ project }: FoundAgent): boolean =>
      configured.registered.configs.some((one) => one.project === project);
    return this.#agents
      .filter((one) => one.client === client && one.mode === 'interactive' && !one.servesAllFolders && here(one))
      .filter(({ process }) => process.startedAt <= row.startedAt)
      .sort((a, b) => b.process.startedAt - a.process.startedAt)[0];
  }

  #absent(
    agent: FoundAgent,
    seat: ConfiguredSeat,
    history: History,
    pass: TrackingPass,
    unclear: boolean,
    twins?: readonly string[],
  ): MissingInstance | undefined {
    const { connection, winner } = seat;
    if (history.session && !this.#table.has(history.session.process)) return undefined;
    const loser = history.session ?? agent;
    const about = { agent: loser, agentPid: loser.process.pid };
    // An agent may well run an entry that we think unapproved.
    const entry = winner ?? seat.entries.find(({ state }) => state === 'unapproved');
    if (!entry || connection.state === 'released') return undefined;
    if (connection.state === 'failed') return { ...about, kind: 'failed', at: connection.since };
    if (entry.launch?.transport !== 'stdio') return undefined;
    if (connection.state === 'connecting') {
      return { ...about, kind: pass.now - connection.since < MAX_START_MS ? 'starting' : 'unclear' };
    }
    if (unclear && !twins) return { ...about, kind: 'unclear' };
    if (connection.state === 'none' && !history.last) return undefined;

    history.missingSince ??= pass.now;
    if (!pass.skipGracePeriod && pass.now - history.missingSince < GRACE_MS) {
      pass.wakeAt(history.missingSince + GRACE_MS);
      return { ...about, kind: 'unclear' };
    }
    const at = connection.state === 'dropped' ? connection.since : history.last && history.missingSince;
    if (!history.announced) {
      history.announced = true;
      const message = `${twins ? `one of ${oneLine(twins.join(', '))} is ` : ''}${at ? 'gone' : 'found gone'}, agent ${loser.label} still running`;

      this.#tell(agent, seat, pass, {
        kind: 'gone',
        severity: seat.adapter.afterDeath(loser.mode) === 'stays-dead' ? 'error' : 'warning',
        at,
        message,
        death: at !== undefined && connection.state !== 'dropped',
      });
    }
    return { ...about, kind: 'lost', at, sameCommandServers: twins };
  }
}
