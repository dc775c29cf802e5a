// Which of an agent's child processes is which server.
import { basename } from 'node:path';
import type { ConfigEntry, LiveAgent } from '../../clients/adapter.js';
import { invocationKey } from '../../clients/discovery.js';
import type { Files } from '../../files/files.js';
import type { LoggedConnection } from '../../model/connection.js';
import { type ProcessRow, processKey } from '../../model/process.js';
import { MATCH, type MatchLevel, matchEarlierForm, matcherFor } from '../../analysis/commands/match.js';
import type { ProcessTable } from '../../os/process-table.js';

/** How close a process's start must be to the client's "starting connection" to be taken for that server. */
const CONNECT_SLACK_MS = 3000;
/** A desktop app or an editor starts servers through helpers. */
export const MAX_APP_DEPTH = 3;

/** One server of one agent. */
export type AgentConnection = {
  /** Stays the same while the agent lives. */
  readonly key: string;
  readonly name: string;
  readonly entries: readonly ConfigEntry[];
  readonly winner?: ConfigEntry;
  readonly connection: LoggedConnection;
  /** A subagent starts a server of its own under this name. */
  readonly definedBySubagent: boolean;
};

export type ProcessMatch = { readonly row: ProcessRow; readonly seat: string; readonly invocation: string };

export type MatchedProcesses = {
  readonly matches: readonly ProcessMatch[];
  /** The agent's children that fit no entry. */
  readonly unmatched: readonly ProcessRow[];
  /** Seats that may be any of the children that we could not place. Where those are too few, the names of all such seats. */
  readonly unclear: ReadonlyMap<string, readonly string[] | undefined>;
};

export function startedWithConnection(row: ProcessRow, { connection }: AgentConnection): boolean {
  return connection.dialledAt === undefined
    ? row.startedAt <= connection.heardAt
    : Math.abs(row.startedAt - connection.dialledAt) <= CONNECT_SLACK_MS;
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
    if (entry.launch?.transport !== 'stdio') return MATCH.none;
    const matcher =
      this.#matchers.get(entry) ??
      matcherFor(entry.launch, this.#files, entry.written?.transport === 'stdio' ? entry.written.words : []);
    this.#matchers.set(entry, matcher);
    return matcher(row);
  }

  forgetEnded(): void {
    for (const [key, { row }] of this.#matches) if (!this.#table.has(row)) this.#matches.delete(key);
  }

  /** `wrapperIn` gives the `--name` of our wrapper in a child's tree. */
  of(
    agent: LiveAgent,
    seats: readonly AgentConnection[],
    seen: (seat: AgentConnection) => boolean,
    wrapperIn: (row: ProcessRow) => string | undefined,
  ): MatchedProcesses {
    const keys = new Set(seats.map(({ key }) => key));
    const matches: ProcessMatch[] = [];
    const unmatched: ProcessRow[] = [];
    const match = (row: ProcessRow, seat: AgentConnection, entry: ConfigEntry | undefined): void => {
      const made = { row, seat: seat.key, invocation: invocationKey(entry?.launch) };
      matches.push(made);
      this.#matches.set(processKey(row), made);
    };
    const visit = (parent: ProcessRow, depth: number): void => {
      const children = this.#table.childrenOf(parent.pid);
      const fresh = children.filter((row) => {
        const earlier = this.#matches.get(processKey(row));
        if (earlier && keys.has(earlier.seat)) matches.push({ ...earlier, row });
        return !earlier;
      });
      const taken = (seat: AgentConnection): boolean => matches.some((one) => one.seat === seat.key);
      const offers = fresh
        .map((row) => ({ row, offers: this.#offers(row, seats) }))
        .sort((a, b) => (b.offers[0]?.score ?? 0) - (a.offers[0]?.score ?? 0));
      for (const { row, offers: ranked } of offers) {
        const best = ranked.filter(({ score }) => score === ranked[0]?.score);
        // A second copy under one agent needs a sure match, and so does anything below an app's helpers.
        const offer =
          best.find(({ seat, fit }) => !taken(seat) && (depth === 1 || fit > MATCH.likely)) ??
          best.find(({ fit }) => fit === MATCH.exact);
        const wrapperName = offer ? undefined : wrapperIn(row);
        const named = depth === 1 ? seats.find(({ name }) => name === wrapperName) : undefined;
        if (offer) match(row, offer.seat, offer.entry);
        else if (named) match(row, named, undefined);
        else if (agent.servesAllFolders && depth < MAX_APP_DEPTH) visit(row, depth + 1);
        else if (depth === 1) unmatched.push(row);
      }
    };
    visit(agent.process, 1);

    // The log says that these connected, yet no command line fits: the entry was edited, or a launcher hides it.
    const wanting = seats.filter(
      (seat) =>
        seat.connection.state === 'connected' &&
        seat.winner?.launch?.transport === 'stdio' &&
        !seen(seat) &&
        !matches.some((one) => one.seat === seat.key),
    );
    const unclear = new Map<string, readonly string[] | undefined>();
    for (const seat of wanting) {
      const isAnothers = (row: ProcessRow): boolean =>
        seats.some((other) => earlierFit(row, other) > Math.max(MATCH.likely, earlierFit(row, seat)));
      const rows = unmatched.filter((row) => startedWithConnection(row, seat) && !isAnothers(row));
      const rivals = wanting.filter((other) => rows.some((row) => startedWithConnection(row, other)));
      const [only] = rows;
      if (only && rows.length === 1 && rivals.length === 1) {
        // The same program with other arguments is an older entry. Another program is what a launcher became.
        const { launch } = seat.winner ?? {};
        const edited = launch?.transport === 'stdio' && basename(only.argv[0] ?? '') === basename(launch.command);
        match(only, seat, edited ? undefined : seat.winner);
      } else if (only) {
        const theirs = unmatched.filter((row) => rivals.some((rival) => startedWithConnection(row, rival)));
        unclear.set(seat.key, theirs.length < rivals.length ? rivals.map(({ name }) => name) : undefined);
      }
    }
    return { matches, unclear, unmatched: unmatched.filter((row) => !this.#matches.has(processKey(row))) };
  }

  /** The best first. A winner beats a shadowed entry that fits as well. */
  #offers(
    row: ProcessRow,
    seats: readonly AgentConnection[],
  ): { seat: AgentConnection; entry: ConfigEntry; fit: MatchLevel; score: number }[] {
    return seats
      .flatMap((seat) =>
        seat.entries.flatMap((entry) => {
          const fit = entry.state === 'ignored' ? MATCH.none : this.fit(entry, row);
          // A loose resemblance counts only at the moment when the client says that it started the server.
          const counts =
            fit > MATCH.likely ||
            (fit === MATCH.likely && (!seat.connection.dialledAt || startedWithConnection(row, seat)));
          return counts ? { seat, entry, fit, score: fit * 2 + Number(entry === seat.winner) } : [];
        }),
      )
      .sort((a, b) => b.score - a.score);
  }
}
