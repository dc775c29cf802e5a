// Which of an agent's child processes is which server.
import { basename } from 'node:path';
import type { ConfigEntry } from '../../clients/adapter.js';
import { invocationKey } from '../../clients/discovery.js';
import type { Files } from '../../files/files.js';
import { unwrapped } from '../../files/wrap-line.js';
import type { LoggedConnection } from '../../model/connection.js';
import { byStart, type ProcessRow, processKey } from '../../model/process.js';
import { MATCH, type MatchLevel, matchEarlierForm, matcherFor } from '../../analysis/commands/match.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { FoundAgent } from '../agents/finder.js';

/** How close a process's start must be to the client's "starting connection" to be taken for that server. */
const CONNECT_SLACK_MS = 3000;
/** Linux rounds a start time down to a clock tick, so a process that began just after a handshake can seem to precede it. */
const START_ROUNDING_MS = 20;
/** A desktop app or an editor starts servers through helpers. */
export const MAX_APP_DEPTH = 3;

/** One agent's link to one server. `log` is what the client's log says of it. */
export type AgentConnection = {
  /** Stays the same while the agent lives. */
  readonly key: string;
  readonly name: string;
  readonly entries: readonly ConfigEntry[];
  readonly winner?: ConfigEntry;
  readonly log: LoggedConnection;
  /** A subagent starts a server of its own under this name. */
  readonly definedBySubagent: boolean;
};

/** A child of an agent, with the connection that it serves and the `invocationKey` of the entry that started it. */
export type ProcessMatch = { readonly row: ProcessRow; readonly connectionKey: string; readonly invocation: string };

export type MatchedProcesses = {
  readonly matches: readonly ProcessMatch[];
  /** The agent's children that fit no entry. */
  readonly unmatched: readonly ProcessRow[];
  /** The keys of connections whose process may be any of the unmatched children. If there are fewer children than such
   * connections, the value is their servers' names: one of them has lost its process. */
  readonly unclear: ReadonlyMap<string, readonly string[] | undefined>;
};

type EntryMatch = {
  readonly connection: AgentConnection;
  readonly entry: ConfigEntry;
  readonly fit: MatchLevel;
  readonly score: number;
  /** The process fits what the entry was before it was wrapped. */
  readonly isOutdated: boolean;
};

export function startedWithConnection(row: ProcessRow, { log }: AgentConnection): boolean {
  return log.dialledAt === undefined
    ? row.startedAt <= log.heardAt
    : Math.abs(row.startedAt - log.dialledAt) <= CONNECT_SLACK_MS;
}

/** Whether the process may have begun between the client's start of this connection and the end of its handshake. */
function mayHaveStarted({ startedAt, startStepMs }: ProcessRow, { log }: AgentConnection): boolean {
  const { state, dialledAt = Infinity, connectedAt = -Infinity } = log;
  return (
    state === 'connected' &&
    startedAt + startStepMs + START_ROUNDING_MS > dialledAt &&
    startedAt + START_ROUNDING_MS <= connectedAt
  );
}

/**
 * Different entries may become the same process. With too few such processes, and no times to tell them apart, a guess
 * could blame a server that lives. `freeRows` has the entries that each process still to be matched fits.
 */
function isGuesswork(
  row: ProcessRow,
  connections: readonly AgentConnection[],
  freeRows: readonly EntryMatch[][],
): boolean {
  const possible = connections.filter((connection) => mayHaveStarted(row, connection));
  const entries = new Set(possible.map(({ winner }) => invocationKey(winner?.launch)));
  return entries.size > freeRows.filter((fits) => fits.some(({ connection }) => possible.includes(connection))).length;
}

/** How well a process fits what this server may have been before an edit. */
export function earlierFit(row: ProcessRow, { entries }: AgentConnection): number {
  const fits = entries.flatMap(({ launch }) => (launch?.transport === 'stdio' ? matchEarlierForm(row, launch) : []));
  return Math.max(MATCH.none, ...fits);
}

/** Remembers each match by pid and start time, so that it outlasts an edit of the entry. */
export class ProcessMatcher {
  readonly #table: ProcessTable;
  readonly #files: Files;
  readonly #matches = new Map<string, ProcessMatch>();
  readonly #matchers = new WeakMap<ConfigEntry, (row: ProcessRow) => MatchLevel>();

  constructor(table: ProcessTable, files: Files) {
    this.#table = table;
    this.#files = files;
  }

  fit(entry: ConfigEntry, row: ProcessRow): MatchLevel {
    if (entry.launch?.transport !== 'stdio' || entry.processKeys) return MATCH.none;
    const matcher =
      this.#matchers.get(entry) ??
      matcherFor(entry.launch, this.#files, entry.written?.transport === 'stdio' ? entry.written.words : []);
    this.#matchers.set(entry, matcher);
    return matcher(row);
  }

  /** How well a process fits the command inside a wrapped entry, as one does that started before `fix --wrap`. */
  #fitUnwrapped({ launch }: ConfigEntry, row: ProcessRow): MatchLevel {
    if (launch?.transport !== 'stdio') return MATCH.none;
    const inner = unwrapped(launch);
    return inner === launch ? MATCH.none : matcherFor(inner, this.#files)(row);
  }

  forgetEnded(): void {
    for (const [key, { row }] of this.#matches) if (!this.#table.has(row)) this.#matches.delete(key);
  }

  /** `agentPids` are all live agents. The search stops at each, since the nearest agent owns a process. */
  match(
    agent: FoundAgent,
    connections: readonly AgentConnection[],
    hasHadProcess: (connection: AgentConnection) => boolean,
    agentPids: ReadonlySet<number>,
  ): MatchedProcesses {
    const keys = new Set(connections.map(({ key }) => key));
    const matches: ProcessMatch[] = [];
    const unmatched: ProcessRow[] = [];
    const match = (row: ProcessRow, connection: AgentConnection, entry: ConfigEntry | undefined): void => {
      const made = { row, connectionKey: connection.key, invocation: invocationKey(entry?.launch) };
      matches.push(made);
      this.#matches.set(processKey(row), made);
    };
    const visit = (parent: ProcessRow, depth: number): void => {
      const children = this.#table.childrenOf(parent.pid).filter(({ pid }) => depth === 1 || !agentPids.has(pid));
      const fresh = children.filter((row) => {
        const given = connections.find(({ winner }) => winner?.processKeys?.includes(processKey(row)));
        if (given) {
          matches.push({ row, connectionKey: given.key, invocation: invocationKey(given.winner?.launch) });
          return false;
        }
        const earlier = this.#matches.get(processKey(row));
        if (earlier && keys.has(earlier.connectionKey)) matches.push({ ...earlier, row });
        return !earlier;
      });
      const taken = (connection: AgentConnection): boolean =>
        matches.some((one) => one.connectionKey === connection.key);
      const candidates = fresh
        .map((row) => ({ row, candidates: this.#candidates(row, connections) }))
        .sort((a, b) => (b.candidates[0]?.score ?? 0) - (a.candidates[0]?.score ?? 0) || byStart(a.row, b.row));
      for (const { row, candidates: ranked } of candidates) {
        const best = ranked.filter(({ score }) => score === ranked[0]?.score);
        const waiting = best.flatMap(({ connection }) =>
          taken(connection) || hasHadProcess(connection) ? [] : connection,
        );
        const free = candidates.flatMap((other) =>
          this.#matches.has(processKey(other.row)) ? [] : [other.candidates],
        );
        if (depth === 1 && isGuesswork(row, waiting, free)) {
          unmatched.push(row);
          continue;
        }
        // A second instance under one agent needs an exact match, and one below an app's helper processes needs more than a likely one.
        const chosen =
          best.find(({ connection, fit }) => !taken(connection) && (depth === 1 || fit > MATCH.likely)) ??
          best.find(({ fit }) => fit === MATCH.exact);
        // An app's child that leads to a wrapper is a helper, which may run other servers too.
        const wrapperName = agent.wrappers.find(
          ({ top, wrapper }) => wrapper.alive && (agent.servesAllFolders ? wrapper.pid : top?.pid) === row.pid,
        )?.wrapper.name;
        const named = depth === 1 ? connections.find(({ name }) => name === wrapperName) : undefined;
        if (chosen) match(row, chosen.connection, chosen.isOutdated ? undefined : chosen.entry);
        else if (named) match(row, named, undefined);
        else if (agentPids.has(row.pid)) continue;
        else if (agent.servesAllFolders && depth < MAX_APP_DEPTH) visit(row, depth + 1);
        else if (depth === 1) unmatched.push(row);
      }
    };
    visit(agent.process, 1);

    // The log says that these connected, yet no command line fits: the entry was edited, or a launcher hides it.
    const withoutProcess = connections.filter(
      (connection) =>
        connection.log.state === 'connected' &&
        !connection.winner?.processKeys &&
        connection.winner?.launch?.transport === 'stdio' &&
        !hasHadProcess(connection) &&
        !matches.some((one) => one.connectionKey === connection.key),
    );
    const unclear = new Map<string, readonly string[] | undefined>();
    for (const connection of withoutProcess) {
      const fitsAnotherBetter = (row: ProcessRow): boolean =>
        connections.some((other) => earlierFit(row, other) > Math.max(MATCH.likely, earlierFit(row, connection)));
      const rows = unmatched.filter((row) => startedWithConnection(row, connection) && !fitsAnotherBetter(row));
      const rivals = withoutProcess.filter((other) => rows.some((row) => startedWithConnection(row, other)));
      const [only] = rows;
      if (only && rows.length === 1 && rivals.length === 1) {
        // The same program with other arguments is an older entry. Another program is what a launcher became.
        const { launch } = connection.winner ?? {};
        const edited = launch?.transport === 'stdio' && basename(only.argv[0] ?? '') === basename(launch.command);
        match(only, connection, edited ? undefined : connection.winner);
      } else if (only) {
        const theirs = unmatched.filter((row) => rivals.some((rival) => startedWithConnection(row, rival)));
        unclear.set(connection.key, theirs.length < rivals.length ? rivals.map(({ name }) => name) : undefined);
      }
    }
    return { matches, unclear, unmatched: unmatched.filter((row) => !this.#matches.has(processKey(row))) };
  }

  /**
   * The best first. A winner beats a shadowed entry that fits as well, and any entry beats the earlier form of one.
   * Of equals, one whose handshake ended before the process began comes last, and the rest go in the order of their starts.
   */
  #candidates(row: ProcessRow, connections: readonly AgentConnection[]): EntryMatch[] {
    const isTooLate = ({ connection: { log } }: EntryMatch): number =>
      Number(row.startedAt + START_ROUNDING_MS > (log.connectedAt ?? Infinity));
    const dialledAt = ({ connection: { log } }: EntryMatch): number => log.dialledAt ?? 0;
    return connections
      .flatMap((connection) =>
        connection.entries.flatMap((entry) => {
          if (entry.state === 'ignored') return [];
          const current = this.fit(entry, row);
          const earlier =
            entry === connection.winner && !entry.processKeys ? this.#fitUnwrapped(entry, row) : MATCH.none;
          const [fit, isOutdated] = earlier > current ? [earlier, true] : [current, false];
          // A loose resemblance counts only at the moment when the client says that it started the server.
          const counts =
            fit > MATCH.likely ||
            (fit === MATCH.likely && (!connection.log.dialledAt || startedWithConnection(row, connection)));
          const score = fit * 3 + (isOutdated ? 0 : entry === connection.winner ? 2 : 1);
          return counts ? { connection, entry, fit, score, isOutdated } : [];
        }),
      )
      .sort((a, b) => b.score - a.score || isTooLate(a) - isTooLate(b) || dialledAt(a) - dialledAt(b));
  }
}
